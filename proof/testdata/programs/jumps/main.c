// setjmp in its three forms, and computed goto.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static volatile int one = 1;
static jmp_buf plain;
static sigjmp_buf masked;
static void *builtin[sizeof(jmp_buf)];

NOINLINE static long descend(int depth, int code) {
  if (depth == 0 && code)
    longjmp(plain, code);
  return depth ? descend(depth - 1, code) * one + depth : 0;
}

// What is not changed after setjmp keeps its value, so its stack slot may not be reused
// by the values that are live only on the first return.
NOINLINE static void survivors(void) {
  long a = one * 2, b = one * 3, c = one * 5, d = one * 7, e = one * 11, f = one * 13, g = one * 17;
  double x = one * 0.5;
  volatile int rounds = 0;
  int code = setjmp(plain);
  if (code == 3) {
    printf("%ld %ld %ld %ld %ld %ld %ld %g %d\n", a, b, c, d, e, f, g, x, rounds);
    return;
  }
  long h = one + 100, i = one + 200, j = one + 300, k = one + 400, l = one + 500, m = one + 600, n = one + 700;
  double y = one * 9.5;
  rounds++;
  descend(3, 0);
  printf("%ld %ld %ld %ld %ld %ld %ld %g\n", h, i, j, k, l, m, n, y);
  descend(10, code + 1);
}

static void on_signal(int number) { siglongjmp(masked, number); }

// clang has no such builtins for AArch64 and MIPS.
#if defined __aarch64__ || defined __mips__
#define __builtin_setjmp(buffer) _setjmp(*(jmp_buf *)(buffer))
#define __builtin_longjmp(buffer, value) _longjmp(*(jmp_buf *)(buffer), value)
#endif

NOINLINE static void builtin_jump(void) { __builtin_longjmp(builtin, 1); }

NOINLINE static int builtin_landing(int n) {
  volatile int state = n;
  if (__builtin_setjmp(builtin))
    return state + 1;
  state *= 2;
  builtin_jump();
  return 0;
}

NOINLINE static int interpret(const unsigned char *code) {
  static void *const labels[] = {&&halt, &&add, &&twice, &&again};
  int value = 1, laps = 3 * one;
  const unsigned char *pc = code;
  goto *labels[*pc++];
add:
  value += *pc++;
  goto *labels[*pc++];
twice:
  value *= 2;
  goto *labels[*pc++];
again:
  if (laps--)
    pc = code;
  goto *labels[*pc++];
halt:
  return value;
}

NOINLINE static int by_offset(int n) {
  static const int offsets[] = {&&zero - &&zero, &&single - &&zero, &&pair - &&zero};
  int value = n;
  goto *(&&zero + offsets[n]);
pair:
  value += 100;
single:
  value += 10;
zero:
  return value;
}

int main(void) {
  survivors();
  signal(SIGUSR1, on_signal);
  if (sigsetjmp(masked, 1) == 0)
    raise(SIGUSR1), puts("not reached");
  printf("%d\n", builtin_landing(20 * one));
  printf("%d\n", interpret((const unsigned char[]){1, 5, 2, 1, 7, 3, 2, 0}));
  printf("%d %d %d\n", by_offset(one - 1), by_offset(one), by_offset(one + 1));
}
