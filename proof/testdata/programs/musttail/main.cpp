// Guaranteed tail calls: each chain is deep enough to overflow the stack if they are plain calls.
#include <cstdarg>
#include <cstdio>

#define TAIL [[clang::musttail]] return
#define NOINLINE __attribute__((noinline))

static volatile long depth = 1000000;

long peer_bounce(long n, long a, long b, long c, long d, long e, long f, long g, double x);

NOINLINE static bool odd(long n);
NOINLINE static bool even(long n) {
  if (n == 0)
    return true;
  TAIL odd(n - 1);
}
NOINLINE static bool odd(long n) {
  if (n == 0)
    return false;
  TAIL even(n - 1);
}

// The stack arguments change places, so none may be written before all are read.
NOINLINE long rotate(long n, long a, long b, long c, long d, long e, long f, long g, double x) {
  if (n <= 0)
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + x;
  TAIL peer_bounce(n - 1, g, a, b, c, d, e + 1, f, x + 0.5);
}

struct Machine;
using Step = long (*)(const Machine *, long, long);
struct Machine { Step steps[3]; };

static long triple(const Machine *m, long n, long value) { TAIL m->steps[n % 2 + 1](m, n - 1, value * 3 % 10007); }
static long bump(const Machine *m, long n, long value) {
  alignas(64) volatile long local = value + 1;
  TAIL m->steps[2](m, n - 1, +local);
}
static long check(const Machine *m, long n, long value) {
  if (n <= 0)
    return value;
  TAIL m->steps[0](m, n - 1, value);
}

struct Big { long v[5]; };
NOINLINE static Big build(long n, long total) {
  if (n == 0)
    return {{total, 1, 2, 3, 4}};
  TAIL build(n - 1, total + n % 3);
}

// A variadic override in a second base needs a thunk that forwards all of its arguments.
struct First { virtual ~First() {} long first = 1; };
struct Second { virtual double sum(int count, ...) = 0; };
struct Both : First, Second { double sum(int count, ...) override; };

double Both::sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = first;
  while (count--) {
    total = total * 2 + va_arg(list, int);
    total += va_arg(list, double);
  }
  va_end(list);
  return total;
}

int main() {
  printf("%d\n", even(depth));
  printf("%ld\n", rotate(depth, 1, 2, 3, 4, 5, 6, 7, 0));
  Machine machine = {{triple, bump, check}};
  printf("%ld\n", check(&machine, depth, 1));
  printf("%ld\n", build(depth, 0).v[0]);
  Both both;
  Second *volatile second = &both;
  printf("%g\n", second->sum(10, 1, .5, 2, 1.5, 3, 2.5, 4, 3.5, 5, 4.5, 6, 5.5, 7, 6.5, 8, 7.5, 9, 8.5, 10, 9.5));
}
