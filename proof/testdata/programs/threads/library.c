#include "models.h"

MODEL("global-dynamic") int library_general = 11;
INITIAL long library_initial[4] = {1, 2, 3, 4};
static MODEL("local-dynamic") short first = 5, second;
__attribute__((visibility("hidden"))) __thread _Alignas(64) char aligned[3];

// The arguments and the sum are live across the calls to __tls_get_addr.
long library_step(int n) {
  double half = n * 0.5;
  first += n, second -= n, aligned[n % 3]++;
  library_general += first;
  library_initial[n & 3] += program_shared;
  return library_general + library_initial[1] + second + aligned[1] + (long)aligned % 64 + half;
}

int *library_address(void) { return &library_general; }
