#include <stdio.h>
#if X == 1
static volatile int a = 1, b = 2;
#else
static volatile int b = 2, a = 1;
#endif
__attribute__((used)) static volatile int *const order[] = {X == 1 ? &a : &b, X == 1 ? &b : &a};
__attribute__((noinline)) void set(void) { a += 10 * X; }
__attribute__((noinline)) int get(void) { return a + 100 * b; }
int main(void) { set(); printf("%d", get()); }
