#include <stdio.h>

static void leave(int *id) { printf("cleanup %d ", *id); }

__attribute__((noinline)) static void plain(void (*f)(int), int kind) {
  volatile char room[300];
  room[0] = 1;
  f(kind);
  printf("returned %d ", room[0]);
}

void through_c(void (*f)(int), int kind) {
  __attribute__((cleanup(leave))) int id = 50;
  plain(f, kind);
}
