// Calls from inlined functions, loops, cases, cold code, other files, and code that the legalizer rewrites.

#include "shared.h"

typedef struct {
  long a, b, c;
} triple;

static inline __attribute__((always_inline)) int outer(int n) {
  int total = inner(n);
  for (int i = 0; i < n; i++)
    total += inner(i) ^ probe(i);
  return total;
}

__attribute__((noinline)) static triple pick(int n) {
  int total = n;
  switch (n) {
    case 0: total = probe(7) + 1; break;
    case 1: total = outer(n) + 2; break;
    case 2:
#include "fragment.h"
      break;
    case 3: total = inner(n) * 5; break;
  }
  if (__builtin_expect(n == 4, 0))
    total = outer(2) - 9;
  return (triple){total, n, probe(n)};
}

__attribute__((noinline, nodebug)) static int hidden(int n) { return n * n; }

__attribute__((noinline, section(".text.apart"))) int apart(int n) {
  _Atomic char flags = 0;
  flags |= probe(n);
#line 100000 "far/away.c"
  int total = probe(flags);
#line 3
  return probe(total) + hidden(n);
}
#line 42 "main.c"

int main(void) {
  int (*volatile out_of_line)(int) = inner;
  long total = out_of_line(3);
  for (int n = 0; n < probe(5); n++)
    total += pick(n).a + apart(n);
  return total == 0;
}
