#include <stdio.h>
int twice(int), next(int);
int main(int argc, char **argv) {
  fprintf(stderr, "%d arguments\n", argc - 1);
  printf("%d\n", twice(next(20)));
  return 0;
}
