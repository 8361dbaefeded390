// The test compiles each program twice, with SIDE as "good" and as "bad". A function reports the
// side that it came from, and the program checks that mixing has not changed its meaning.
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))
#define RAN_AS(symbol) printf("%s %s %s\n", __FILE_NAME__, symbol, SIDE)
#define RAN() RAN_AS(__func__)
#define CHECK(x) ((x) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #x), exit(1)))

// OPAQUE keeps the optimiser from knowing a value.
#define OPAQUE(x) ({ __typeof__(x) volatile copy = (x); copy; })
