#include <stdio.h>

__attribute__((noinline)) double determinant(double a, double b, double c, double d) { return a * d - b * c; }

int main(void) {
  volatile double x = 0.1, y = 0.7;
  printf("%g\n", determinant(x, y, x, y));
}
