// Compresses text quickly and thoroughly, and expands it.
#include "gen.h"
#include "lz4hc.h"

int main(void) {
  enum { SIZE = 1 << 20, ROOM = 2 * SIZE };
  char *text = gen_text(SIZE), *packed = malloc(ROOM), *copy = malloc(SIZE);
  int length = 0;
  for (int round = 0; round < 12; round++)
    length = LZ4_compress_default(text, packed, SIZE, ROOM);
  for (int level = 4; level <= 10; level += 3)
    length = LZ4_compress_HC(text, packed, SIZE, ROOM, level);
  for (int round = 0; round < 100; round++)
    LZ4_decompress_safe(packed, copy, length, SIZE);
  printf("%d %08x\n", length, fnv(copy, SIZE));
  return 0;
}
