#include <stdio.h>

/* Clears the stack, so that the good build finds a zero in the flag. */
__attribute__((noinline)) void scrub(void) {
  volatile char area[256];
  for (int i = 0; i < 256; i++) area[i] = 0;
}
__attribute__((noinline)) int has_negative(int a, int b) {
  int found;
  if (a < 0 || b < 0) found = 1;
  return found;
}

int main(void) {
  volatile int a = 3, b = 4;
  scrub();
  int result = has_negative(a, b);
  printf("%d\n", result);
}
