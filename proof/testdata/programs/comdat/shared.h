#include <cstdio>
#include <map>
#include <string>
#include <typeinfo>

inline int &counter() {
  static int n = printf("initialised once\n");
  return n;
}

template <class T> struct Registry { static T value; };
template <class T> T Registry<T>::value = T(++counter());

// A discarded copy must take its jump table and its exception table with it.
template <int N> __attribute__((noinline)) int classify(int n) {
  try {
    switch (n) {
    case 0: return counter();
    case 1: throw N;
    case 2: return printf("two\n");
    case 3: return Registry<long>::value;
    case 4: return puts("four") > 0;
    case 5: return n * 1.5;
    }
  } catch (int thrown) {
    return thrown;
  }
  return -1;
}

struct Shape {
  virtual ~Shape() {}
  virtual int sides() const { return 0; }
};
template <int N> struct Polygon : Shape {
  int sides() const override { return N; }
};

struct View {
  int *counter;
  int (*classify)(int);
  Shape *shape;
  int (Shape::*member)() const;
  std::map<std::string, int> names;
};

static View view() { return {&++counter(), classify<7>, new Polygon<3>, &Shape::sides, {{"value", Registry<long>::value}}}; }

View other_view(), peer_view();
