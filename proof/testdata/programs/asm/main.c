// Inline asm with the usual constraints and modifiers, asm goto, and module asm. Each machine's header has its text.
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static volatile int one = 1;
int global = 5;

#if defined(__aarch64__)
#include "aarch64.h"
#elif defined(__arm__)
#include "arm32.h"
#elif defined(__mips__)
#include "mips32.h"
#else
#include "x86.h"
#endif

__asm__(".pushsection .text\n"
        ".globl from_module\n"
        ".type from_module, %function\n"
        ".p2align 2\n"
        "from_module:\n" RETURN_77 "\n"
        ".popsection\n"
        ".pushsection .rodata\n"
        ".globl module_text\n"
        "module_text: .asciz \"module\"\n"
        ".popsection");
int from_module(void);
extern const char module_text[];

// Inlined twice, so its labels must be made unique.
static inline __attribute__((always_inline)) int triangle(int n) {
  int sum = 0;
  __asm__(SUM_DOWN_TO_ZERO : "+r"(sum), "+r"(n) : : "cc");
  __asm__ volatile("2: .pushsection marks, \"a\"\n .long 2b - .\n .popsection");
  return sum;
}
extern const int __start_marks[], __stop_marks[];

NOINLINE static int branch(int n) {
  int value = n * 2;
  __asm__ goto(COMPARE_WITH_ONE : : "r"(n) : "cc" : single, several);
  __asm__ goto(ADD_7_AND_TEST_SIGN : "+r"(value) : : "cc" : several);
  return value;
single:
  return value + 100;
several:
  return n + 200;
}

int main(void) {
  operands(one);
  printf("%d %d\n", triangle(4 * one), triangle(10 * one));
  printf("%d\n", (int)(__stop_marks - __start_marks));
  printf("%ld\n", clobbers(one));
  printf("%d %d %d\n", branch(one - 1), branch(one), branch(one + 1));
  printf("%d %s\n", from_module(), module_text);
}
