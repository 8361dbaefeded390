// What inlining and promotion could get wrong. Each line that it prints is checked.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static volatile int one = 1;

struct Noisy {
  char name;
  ~Noisy() { putchar(name); }
};

static void raise(int kind) {
  Noisy n{'r'};
  if (kind == 1) throw 1;
  if (kind == 2) throw 2.0;
}

static int catchesDouble(int kind) {
  Noisy n{'d'};
  try {
    raise(kind);
  } catch (double) {
    return 2;
  }
  return 0;
}

static int catchesInt(int kind) {
  int step = 0;
  try {
    Noisy n{'i'};
    step = 10;
    step += catchesDouble(kind);
    step += catchesDouble(kind - 1);
  } catch (int) {
    return step + 100;
  }
  return step;
}

struct Big { long words[6]; };

static long spoils(Big big) { return big.words[one] = -1; }

static int sum(int n, ...) {
  va_list list;
  va_start(list, n);
  int total = 0;
  while (n--) total += va_arg(list, int);
  va_end(list);
  return total;
}

static jmp_buf context;

static void leave() { longjmp(context, 1); }

static int jumps() {
  volatile int changed = 1;
  int kept = 40 + one;
  if (setjmp(context)) return changed + kept;
  changed = 2;
  leave();
  return 0;
}

// The stack would overflow if the array outlived each call.
__attribute__((always_inline)) static inline int scratch(int n) {
  char bytes[n];
  memset(bytes, one, n);
  return bytes[n - one];
}

static int dispatch(int n) {
  static void *const labels[] = {&&even, &&odd};
  int total = 0;
next:
  if (!n) return total;
  goto *labels[n-- & 1];
even:
  total += 10;
  goto next;
odd:
  total += 1;
  goto next;
}

union Pun { double real; unsigned halves[2]; unsigned char bytes[8]; };

static unsigned pun(double x) {
  Pun p, q;
  p.real = x;
  p.bytes[0] = 7;
  q = p;
  return q.halves[1] + q.halves[0];
}

static const int &smaller(const int &a, const int &b) { return b < a ? b : a; }

static int apply(int (*f)(int), int x) { return f(x); }

static long triangle(long n) { return n ? n + triangle(n - 1) : 0; }

int main() {
  for (int kind = 0; kind < 2 + one; kind++) printf(" %d\n", catchesInt(kind));
  Big big = {{1, 2, 3, 4, 5, 6}};
  long spoilt = spoils(big);
  printf("%ld %ld\n", spoilt, big.words[1]);
  int filled = 0;
  for (int i = 0; i < 5000; i++) filled += scratch(4000 * one);
  printf("%d %d %d %d\n", sum(2, 3, 4), jumps(), filled, dispatch(4 + one));
  printf("%x %d %d %ld\n", pun(one), smaller(one + 4, 3), apply([](int x) { return -x; }, one), triangle(100 * one));
}
