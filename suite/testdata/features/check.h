// The programs here are correct, and check all that mixing could break. Each exits with 1 if it has.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(x) ((x) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #x), exit(1)))

// OPAQUE keeps the optimiser from knowing a value.
#define OPAQUE(x) ({ __typeof__((void)0, (x)) volatile copy = (x); copy; })
