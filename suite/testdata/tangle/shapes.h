#include <stdio.h>

struct Shape {
  explicit Shape(int sides);
  virtual ~Shape();
  virtual int area() const = 0;
  int sides;
};

template <class T> struct Counter {
  Counter() : start(next()) {}
  ~Counter() { printf("%d ", int(start)); }
  T start;
  static T next() { static T n = 10; return ++n; }
};

inline int ticket() { static int n = Counter<int>::next(); return n++; }

struct Failure { int code; };
int measure(int size);
extern int limit;
