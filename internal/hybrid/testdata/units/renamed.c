#include <stdio.h>
#define S2(x) #x
#define S(x) S2(x)
#define X_NAME "n." S(X)
static volatile int n __asm__(X_NAME);
__attribute__((noinline)) void bump(void) { n += X; }
int main(void) { bump(); printf("%d", n); }
