// classes.gdb says what a debugger must see here.
#define KEEP __attribute__((noinline))

KEEP void stop() { __asm__ volatile("" ::: "memory"); }
KEEP void use(const void *p) { __asm__ volatile("" : : "r"(p) : "memory"); }

namespace outer {
inline namespace v1 {
int counter = 3;
}
namespace {
volatile int hidden = 4;
}
enum class Mode : unsigned char { Off, On = 200 };

struct Base {
  int id = 1;
  virtual int size() const { return 0; }
};
struct Left : virtual Base { int left = 2; };
struct Right { char right = 'r'; };

class Both : public Left, public Right {
  double secret = 0.5;

public:
  static int instances;
  static constexpr int limit = -8;
  static constexpr float ratio = 1.5f;
  Mode mode = Mode::On;
  KEEP int size() const override {
    stop();
    use(this);
    return hidden;
  }
};
int Both::instances = 6;
} // namespace outer

template <class T, int N, class... Rest> struct Array {
  T items[N];
};
Array<short, 2, char, long> pair = {{5, 6}};
Array<int, 2> other = {{7, 8}};

int outer::Left::*volatile member = &outer::Left::left;
decltype(nullptr) nothing;
thread_local int per_thread = 11;

KEEP int references(int &lvalue, const long &&rvalue) {
  lvalue += rvalue;
  return lvalue;
}

int main() {
  using namespace outer;
  using namespace outer::v1;
  enum { Local = 12 } local = Local;
  Both both;
  int number = counter;
  per_thread++;
  use(&local);
  references(number, hidden);
  auto add = [&number, both](int more) KEEP {
    stop();
    use(&both);
    return number + more;
  };
  const Base *volatile base = &both;
  int result = base->size() + add(hidden);
  use(&add);
  return result == 0;
}
