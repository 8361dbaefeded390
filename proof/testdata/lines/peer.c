#include <stdio.h>

int main(void);

// Prints where it was called, as a distance from main.
int probe(int n) {
  printf("%td\n", (char *)__builtin_return_address(0) - 1 - (char *)main);
  return n;
}
