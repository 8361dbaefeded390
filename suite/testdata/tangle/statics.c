/* Each function here breaks under some naive mix of two compilers' objects. */
#include <stdio.h>
#define NOINLINE __attribute__((noinline))

/* gcc numbers a function's own statics in an order that depends on -O. */
NOINLINE int first(void) { static int n = 100; return n += 1; }
NOINLINE int second(void) { static int n = 200; return n += 2; }
static int third(void) { static int n = 300; return n += 3; }
NOINLINE int twins(int which) {
  if (which) { static int n = 400; return n += 4; }
  else { static int n = 500; return n += 5; }
}
NOINLINE int calls_third(void) { return third() + 1; }
NOINLINE int calls_third_too(void) { return third() + 2; }

/* clang shrinks a static with two values to one bit, and splits a static structure. */
static char mode;
static struct { int count; long sum; } totals;
NOINLINE void set_mode(void) { mode = 42; }
NOINLINE int get_mode(void) { return mode; }
NOINLINE void add(int x) { totals.count++; totals.sum += x; }
NOINLINE long mean(void) { return totals.sum / totals.count; }

/* A variable that is only written, and one that is only given the value it has. */
static int ignored, steady = 7;
NOINLINE int touch(int x) { ignored = x; steady = 7; return steady; }

/* Arguments that become constants, scalars or nothing. */
struct pair { int a, b; struct pair *next; };
static NOINLINE int scaled(int x, int by) { return x * by; }
static NOINLINE int sum(const struct pair *p) { return p->a + p->b; }
static NOINLINE int unused_pointer(struct pair *p, int x) { int a = p->a; (void)a; return x + 1; }

/* The caller need not store what the optimised callee does not read. */
NOINLINE int dead_load(struct pair *p) { int deep = p->next->a; (void)deep; return p->b; }

/* A function's address is the same wherever it is taken. */
static NOINLINE void *self(void) { return (void *)self; }
NOINLINE int is_self(void *p) { return p == (void *)self; }

static __thread int depth = 3;
NOINLINE int deeper(void) { return ++depth; }

/* A constructor that may be folded into its data. */
int ready;
__attribute__((constructor)) static void prepare(void) { ready += 11; }

static NOINLINE int pick(int x) {
  switch (x) {
  case 0: return first(); case 1: return second(); case 2: return calls_third();
  case 3: return calls_third_too(); case 4: return twins(0); case 5: return twins(1);
  default: if (__builtin_expect(x > 99, 0)) __builtin_abort(); return deeper();
  }
}

void statics(int one) {
  struct pair tail = {one, 2, 0}, head = {3, one, &tail};
  for (int i = 0; i < 21 * one; i++) { int x = pick(i % 7); add(x); printf("%d ", x); }
  printf("%d ", get_mode());
  set_mode();
  printf("%d %ld %d %d %d %d\n", get_mode(), mean(), touch(one), scaled(one, 9), sum(&head), unused_pointer(&head, one));
  printf("%d %d %d %d\n", dead_load(&head), is_self(self()), deeper(), ready);
}
