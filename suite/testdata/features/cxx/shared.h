// What both files define: inline functions and variables, templates and classes.
#include "../check.h"
#include <coroutine>
#include <type_traits>
#include <typeinfo>

// Compilers mangle these differently.
template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0> T next_id() {
  static T n = OPAQUE(0);
  return ++n;
}
template <class T> std::enable_if_t<std::is_integral_v<T>, T> next_ticket(T step) {
  static T n;
  return n += step;
}
template <class T> requires(sizeof(T) > 1) int next_constrained() {
  static thread_local int n;
  return ++n;
}
template <class T> int next_by_trait(typename std::conditional<std::is_integral<T>::value, T, int>::type step) {
  static int n;
  return n += step;
}

using Function = int (*)(int);
inline constexpr Function shared_lambda = [](int x) { return x + 2; };

// gcc 12 numbers the lambdas of a function together, and clang those of each signature apart.
inline int numbered_lambdas(int x) {
  auto none = [] { return 1; };
  auto tens = [](int y) { static int calls; return 10 * y + calls++; };
  auto hundreds = [](int y) { return 100 * y; };
  return none() + tens(x) + hundreds(x + 1);
}

inline int started;
inline int start() { return ++started; }
inline int inline_variable = start();
template <class T> struct Holder { static inline int value = start(); };
inline int &guarded() { static int n = start(); return n; }
inline thread_local int inline_tls = atoi("5");

struct Base {
  virtual ~Base() {}
  virtual int id() const { return 1; }
  int field = 3;
};
struct Left : virtual Base { int id() const override { return 2; } };
struct Right : virtual Base { virtual int side() const { return field; } };
struct Diamond : Left, Right {
  Diamond();
  ~Diamond() override;
  int side() const override;
};
struct Error { int code; };

struct Series {
  struct promise_type {
    long current;
    Series get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(long v) { current = v; return {}; }
    void return_void() {}
    void unhandled_exception() { current = -1; }
  };
  std::coroutine_handle<promise_type> handle;
  long next() { handle.resume(); return handle.promise().current; }
};
inline Series multiples(long step) {
  for (long doubled = step * 2, value = 0;;) co_yield value += doubled / 2;
}

int other_ids();
Function other_lambda();
void *other_next_id();
int other_numbered(int x);
int other_state();
long other_multiple();
Base *make_diamond();
const std::type_info &diamond_type();
int (Base::*id_member())() const;
void fail(int code);
extern int destroyed;
extern thread_local int dynamic_tls;
