// The two checksums, compression and decompression.
#include "gen.h"
#include "zlib-ng.h"

int main(void) {
  enum { SIZE = 1 << 18 };
  uint8_t *text = (uint8_t *)gen_text(SIZE), *packed = malloc(2 * SIZE), *unpacked = malloc(SIZE);
  uint32_t adler = 1, crc = 0;
  size_t size = 0;
  for (int round = 0; round < 20; round++) {
    size = 2 * SIZE;
    if (zng_compress2(packed, &size, text, SIZE, 6) != Z_OK)
      return 1;
    for (int i = 0; i < 20; i++) {
      size_t room = SIZE;
      if (zng_uncompress(unpacked, &room, packed, size) != Z_OK)
        return 1;
    }
    for (int i = 0; i < 600; i++)
      adler = zng_adler32(adler, unpacked, SIZE);
    for (int i = 0; i < 200; i++)
      crc = zng_crc32(crc, unpacked, SIZE);
  }
  printf("%08x %08x %08x\n", fnv(packed, size), adler, crc);
  return 0;
}
