// Fourier transforms of sizes with the factors 2, 3, 5 and 7.
#include "gen.h"
#include "kiss_fft.h"

int main(void) {
  static const int sizes[] = {4096, 2048, 3600, 1715};
  static kiss_fft_cpx in[4096], out[4096];
  for (int i = 0; i < 4096; i++)
    in[i] = (kiss_fft_cpx){rng() % 256, rng() % 256};
  for (int i = 0; i < 4; i++) {
    kiss_fft_cfg plan = kiss_fft_alloc(sizes[i], 0, NULL, NULL);
    for (int round = 0; round < 1000; round++)
      kiss_fft(plan, in, out);
    printf("%08x\n", fnv(out, sizeof out));
    kiss_fft_free(plan);
  }
  return 0;
}
