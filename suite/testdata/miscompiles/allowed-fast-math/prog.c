#include <stdio.h>

__attribute__((noinline)) double rounding_error(double a, double b) { return (a + b) - a - b; }

int main(void) {
  volatile double large = 1e16, small = 1;
  printf("%g\n", rounding_error(large, small));
}
