// With -pg, each function calls a hook, which finds the function's return address on the stack and pops it.
#include <stdio.h>

void *latest_caller;

__asm__(".pushsection .text\n"
        ".arm\n"
        ".globl __gnu_mcount_nc\n"
        ".type __gnu_mcount_nc, %function\n"
        "__gnu_mcount_nc: push {r0}\n"
        "  ldr r0, [sp, #4]\n"
        "  ldr ip, 2f\n"
        "1: add ip, pc, ip\n"
        "  str r0, [ip]\n"
        "  pop {r0}\n"
        "  mov ip, lr\n"
        "  pop {lr}\n"
        "  bx ip\n"
        "2: .word latest_caller - (1b + 8)\n"
        ".popsection");

__attribute__((noinline)) double scale(int a, double x, int b, int c, int d, int e) {
  printf("%d\n", *(void *volatile *)&latest_caller == __builtin_return_address(0));
  return x * (a + b + c + d + e);
}

int main(int count, char **words) { printf("%g\n", scale(count, 1.5, 2, 3, 4, 5)); }
