// Long inputs are hashed several chunks at once, and short ones a block at a time.
#include "blake3.h"
#include "gen.h"

int main(void) {
  enum { SIZE = 1 << 18 };
  char *text = gen_text(SIZE);
  uint8_t digest[BLAKE3_OUT_LEN] = {0};
  for (int round = 0; round < 2000; round++) {
    for (size_t size = SIZE; size > 0; size /= 16) {
      blake3_hasher hasher;
      blake3_hasher_init_keyed(&hasher, digest);
      blake3_hasher_update(&hasher, text, size);
      blake3_hasher_finalize(&hasher, digest, sizeof digest);
    }
  }
  printf("%08x\n", fnv(digest, sizeof digest));
  return 0;
}
