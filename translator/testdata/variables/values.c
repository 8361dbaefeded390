// values.gdb says what a debugger must see here.
#include <stdarg.h>

#define KEEP __attribute__((noinline))

typedef unsigned short count_t;
enum colour { RED, GREEN = 5, BLUE = -2 };
enum wide { HUGE = 1ull << 40 };
struct point { int x, y; };
struct flags { unsigned a : 3; int b : 5; _Bool c : 1; long long d : 40; };
union either { int i; unsigned char bytes[4]; };
struct large { long long a[5]; const char *name; };
struct list { struct list *next; struct { short inner; }; char tail[]; };
typedef int vector __attribute__((vector_size(16)));

int global = 42;
static const char *const greeting = "hello";
const char *const *volatile kept = &greeting;
volatile count_t counts[2][3] = {{1, 2, 3}, {4, 5, 6}};
enum colour colour = BLUE;
enum wide wide = HUGE;
struct flags flags = {5, -3, 1, -(1ll << 35)};
union either either = {0x01020304};
struct list list = {&list, {7}};
vector lanes = {1, 2, 3, 4};
_Thread_local int per_thread = 9;
volatile int one = 1, sink;

KEEP void stop(void) { __asm__ volatile("" ::: "memory"); }
KEEP void use(const void *p) { __asm__ volatile("" : : "r"(p) : "memory"); }

KEEP int scalars(signed char c, _Bool b, short unused, long long wide, double d, float f, const char *s) {
  sink = c + b + (int)(wide >> 30) + (int)d + (int)f + *s;
  return sink;
}

KEEP int many(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
  sink = a + b + c + d + e + f + g + h + i + j;
  return sink;
}

KEEP int aggregates(struct point p, struct large l) {
  sink = p.x * p.y + (int)l.a[one];
  return sink;
}

KEEP int variadic(int n, ...) {
  va_list rest;
  va_start(rest, n);
  int first = va_arg(rest, int);
  va_end(rest);
  return first + n;
}

KEEP int in_memory(int taken) {
  static int calls = 10;
  int array[3] = {taken, taken + 1, taken + 2};
  _Alignas(64) struct point aligned = {taken, -taken};
  calls += taken;
  use(&taken), use(array), use(&aligned), use(&calls);
  stop();
  {
    int taken = 77;
    use(&taken);
    stop();
    use(&taken);
  }
  return array[one];
}

KEEP int lengths(int n) {
  int squares[n];
  for (int i = 0; i < n; i++) squares[i] = i * i;
  use(squares);
  stop();
  use(squares);
  return n;
}

static inline __attribute__((always_inline)) int twice(int operand) {
  int doubled = operand * 2;
  sink = doubled;
  stop();
  return doubled + operand;
}

KEEP int loop(int n) {
  int sum = 0, previous = -1;
  for (int i = 0; i < n; i++) {
    sum += i * one;
    sink = sum;
    stop();
    previous = i;
  }
  int result = twice(sum);
  return result + n + (previous == 100);
}

KEEP void rotated(const struct list *from, const struct list *end) {
  for (; from != end; from = from->next) use(from);
}

// Each variable is dead at its stop, or its memory is not what the source has.
KEEP int dead(int early) {
  int changed = 1, stored = 3;
  if (one) sink = changed = 2;
  use(&stored);
  sink = early;
  stop();
  stored = 4;
  sink = 0;
  sink = 1;
  stored = 5;
  use(&stored);
  return 0;
}

int (*volatile handler)(int) = loop;

int main(void) {
  struct large l = {{1, 2, 3, 4, 5}, "large"};
  int k = one;
  per_thread += k;
  scalars(-5 * k, k, 300 * k, (long long)k << 40, 2.5 * k, 0.25f * k, greeting + k);
  many(k, 2 * k, 3 * k, 4 * k, 5 * k, 6 * k, 7 * k, 8 * k, 9 * k, 10 * k);
  aggregates((struct point){3 * k, 4 * k}, l);
  variadic(k, 2);
  rotated(list.next, list.next->next);
  in_memory(20 * k);
  lengths(4 * k);
  handler(4 * k);
  return dead(8 * k);
}
