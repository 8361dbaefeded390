// Writes an image as JPEG and as PNG, reads both back, and scales it.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include "gen.h"
#include "stb_image.h"
#include "stb_image_resize.h"
#include "stb_image_write.h"

enum { SIDE = 512, BYTES = SIDE * SIDE * 3 };
static unsigned char image[BYTES], file[2 * BYTES], scaled[BYTES];
static int length;

static void append(void *context, void *data, int size) {
  memcpy(file + length, data, size);
  length += size;
}

static void read_back(void) {
  for (int round = 0; round < 5; round++) {
    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(file, length, &width, &height, &channels, 3);
    printf("%08x\n", fnv(pixels, BYTES / 16));
    stbi_image_free(pixels);
  }
  length = 0;
}

int main(void) {
  for (int i = 0; i < BYTES; i++)
    image[i] = i / 3 % SIDE * (1 + i % 3) / 4 + i / (9 * SIDE) + rng() % 4;
  for (int quality = 50; quality < 100; quality += 12) {
    stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, 3, image, quality);
    read_back();
  }
  stbi_write_png_to_func(append, NULL, SIDE, SIDE, 3, image, 0);
  read_back();
  for (int side = 200; side < SIDE; side += 60)
    stbir_resize_uint8(image, SIDE, SIDE, 0, scaled, side, side, 0, 3);
  printf("%08x\n", fnv(scaled, BYTES));
  return 0;
}
