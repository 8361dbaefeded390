// The two checksums, compression and decompression, with about the same time for each.
#include "gen.h"
#include "libdeflate.h"

int main(void) {
  enum { SIZE = 1 << 18 };
  char *text = gen_text(SIZE), *packed = malloc(2 * SIZE), *unpacked = malloc(SIZE);
  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
  struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
  uint32_t adler = 1, crc = 0;
  size_t size = 0;
  for (int round = 0; round < 20; round++) {
    size = libdeflate_zlib_compress(compressor, text, SIZE, packed, 2 * SIZE);
    for (int i = 0; i < 20; i++)
      if (libdeflate_zlib_decompress(decompressor, packed, size, unpacked, SIZE, NULL) != LIBDEFLATE_SUCCESS)
        return 1;
    for (int i = 0; i < 600; i++)
      adler = libdeflate_adler32(adler, unpacked, SIZE);
    for (int i = 0; i < 200; i++)
      crc = libdeflate_crc32(crc, unpacked, SIZE);
  }
  printf("%08x %08x %08x\n", fnv(packed, size), adler, crc);
  return 0;
}
