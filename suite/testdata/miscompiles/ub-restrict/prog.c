#include <stdio.h>

__attribute__((noinline)) int deposit(int *restrict balance, int *restrict fee) {
  *balance = 100;
  *fee = 3;
  return *balance;
}

int main(void) {
  static int account;
  int *volatile same = &account;
  printf("%d\n", deposit(&account, same));
}
