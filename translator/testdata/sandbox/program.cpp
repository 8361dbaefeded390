// All that the sandbox changes, in a program that checks itself.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
#define CHECK(condition) \
  if (!(condition)) return fprintf(stderr, "line %d\n", __LINE__), 1

volatile int zero;
thread_local int perThread = 5;

APART int dense(int n) {
  switch (n) {
    case 0: return zero + 3;
    case 1: return zero * 5;
    case 2: return zero - 7;
    case 3: return zero ^ 9;
    case 5: return zero | 64;
    case 6: return ~zero;
  }
  return 100;
}

APART int isSpace(int c) {
  switch (c) {
    case 9: case 10: case 13: case 32: case 33: case 35: return zero + 1;
  }
  return zero;
}

APART int interpret(const char *code) {
  static void *const steps[] = {&&end, &&add, &&twice};
  int value = 1;
  goto *steps[*code++ - '0'];
add:
  value += 3;
  goto *steps[*code++ - '0'];
twice:
  value *= 2;
  goto *steps[*code++ - '0'];
end:
  return value;
}

APART double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = 0.25;
  while (count--) total += va_arg(list, double) * 1.5;
  va_end(list);
  return total;
}

struct Big { int words[80]; };
APART Big made(int n) { Big big = {{n}}; big.words[79] = n + 1; return big; }
APART int last(Big big) { return big.words[79]; }
APART __attribute__((stdcall)) int pops(int a, int b) { return a - b; }
APART __attribute__((regparm(3))) int inRegisters(int a, int b, int c) { return a + 2 * b + 3 * c; }
APART unsigned _BitInt(96) threeWords(unsigned n) { return (unsigned _BitInt(96))n << 64 | 7; }
APART long double extended(long double x) { return x * 3.25L; }

int (*volatile pointer)(int) = dense;
decltype(&inRegisters) registerPointer = inRegisters;
APART int tail(int n) { [[clang::musttail]] return pointer(n); }

void *buffer[5];
APART void leap() { __builtin_longjmp(buffer, 1); }
APART int leaps() {
  if (__builtin_setjmp(buffer)) return 2;
  leap();
  return 1;
}

int destroyed;
struct Guard {
  virtual int value() { return 4; }
  ~Guard() { destroyed++; }
};
template <class T> APART T thrower(T n) { Guard guard; if (n) throw n; return 2.5f * n; }
APART int catcher(int n) {
  try { return thrower(n); } catch (int caught) { return caught + 10; }
}
APART int through(Guard *guard, int (Guard::*member)()) { return (guard->*member)() + guard->value(); }

APART int growing(int n) {
  char bytes[n];
  memset(bytes, 1, n);
  asm volatile("" : : "r"(bytes) : "memory");
  return bytes[n - 1];
}

// Inline asm is padded as a whole, and its relocations move with it.
extern "C" { __attribute__((visibility("hidden"), used)) int seven() { return 7; } }
APART int inAsm(int n) {
  int called;
  asm volatile("call seven" : "=a"(called) : : "ecx", "edx", "memory");
  for (int i = 0; i < 3; i++) asm volatile("1: add $0x10000, %0; sub $0xffff, %0; jz 1b" : "+r"(n));
  asm volatile(".balign 32; .rept 20; inc %0; nop; .endr" : "+r"(n));
  asm goto("test %0, %0; jnz %l1" : : "r"(n) : : done);
  return 0;
done:
  return n + called;
}

int main() {
  CHECK(dense(zero) == 3 && dense(zero + 2) == -7 && dense(zero + 4) == 100 && dense(zero + 6) == -1);
  CHECK(isSpace(zero + 13) && isSpace(zero + 35) && !isSpace(zero + 34) && !isSpace(zero + 45));
  CHECK(interpret("1221210" + zero) == 41);
  CHECK(sum(2, 1.0, 3.0) == 6.25 && extended(zero + 2) == 6.5L);
  CHECK(last(made(zero + 4)) == 5 && pops(zero + 9, 2) == 7);
  CHECK(registerPointer(zero + 1, 2, 3) == 14 && tail(zero + 5) == 64);
  CHECK(threeWords(zero + 3) >> 64 == 3);
  CHECK(leaps() == 2 && growing(zero + 10000) == 1);
  CHECK(catcher(zero + 1) == 11 && catcher(zero) == 0 && destroyed == 2);
  Guard guard;
  CHECK(through(&guard, &Guard::value) == 8);
  CHECK((perThread += zero + 1) == 6);
  CHECK(inAsm(zero + 1) == 31);
  if (zero) __builtin_debugtrap();
  __builtin_prefetch(buffer, 0, 0);
  return 0;
}
