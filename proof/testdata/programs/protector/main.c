// Under -fstack-protector-strong, an overrun must be caught when the function returns.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static void on_abort(int number) {
  puts("caught");
  exit(0);
}

__attribute__((noinline)) static void fill(volatile char *p, int n) {
  for (int i = 0; i < n; i++)
    p[i] = 'x';
}

__attribute__((noinline)) static int victim(int n) {
  char buffer[16];
  fill(buffer, n);
  return buffer[3];
}

int main(void) {
  volatile int fitting = 16, excessive = 48;
  signal(SIGABRT, on_abort);
  printf("%d\n", victim(fitting));
  victim(excessive);
  return 1;
}
