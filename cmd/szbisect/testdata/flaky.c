// The program of TestFlaky, which defines FUNCTIONS(X) as X(0) X(1) and so on.
//
// Compiled with -DFAULT, the function that the first argument numbers is wrong in half of the runs.
// The second argument names a file with the random state, which each run advances.
#include <stdio.h>
#include <stdlib.h>

int faulty, heads;

#ifdef FAULT
#define WRONG(n) (heads && faulty == n)
#else
#define WRONG(n) 0
#endif

#define DEFINE(n) int f##n(void) { return n + WRONG(n); }
#define ADD(n) + f##n()

FUNCTIONS(DEFINE)

int main(int argc, char **argv) {
  unsigned short state[3];
  FILE *seed = fopen(argv[2], "r+");
  fread(state, 1, sizeof state, seed);
  faulty = atoi(argv[1]);
  heads = erand48(state) < 0.5;
  rewind(seed);
  fwrite(state, 1, sizeof state, seed);
  printf("%d\n", 0 FUNCTIONS(ADD));
}
