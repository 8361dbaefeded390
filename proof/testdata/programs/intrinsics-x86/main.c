// What one call of an intrinsic cannot show: fixed registers under pressure, operands that are the same value,
// branches on flags, and the instructions whose results vary.
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

#define WITH(features) __attribute__((noinline, target(features))) static

static volatile int one = 1;
static int table[64];

static void show(const char *name, const void *bytes, size_t size) {
  printf("%s ", name);
  for (size_t i = 0; i < size; i++)
    printf("%02x", ((const unsigned char *)bytes)[i]);
  printf("\n");
}

// A gather faults if two of its registers are the same, and it clears its mask.
WITH("avx2") void gathers(int n) {
  __m256i same = _mm256_set_epi32(-n, 2, -3, 4, 5, -6, 7, n), sum = same;
  for (int i = 0; i < 3 * n; i++) {
    __m256i got = _mm256_mask_i32gather_epi32(same, table + 32, same, same, 4);
    sum = _mm256_add_epi32(_mm256_xor_si256(sum, got), _mm256_i32gather_epi32(table + 32 + i, same, 4));
  }
  sum = _mm256_sub_epi32(sum, same);
  show("gathers", &sum, sizeof sum);
}

// The lanes that are masked off lie outside any mapping.
WITH("avx2") void masked(int n) {
  __m256i none = _mm256_set1_epi32(n), got = _mm256_maskload_epi32((int *)(size_t)(8 * n), none);
  _mm256_maskstore_epi32((int *)(size_t)(8 * n), none, none);
  show("masked", &got, sizeof got);
}

#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)
#define LOAD(i) __m128i v##i = _mm_loadu_si128((__m128i *)(table + i));
#define ADD(i) sum = _mm_add_epi32(_mm_slli_epi32(sum, 1), v##i);
#define MIX(i)                                                                                                         \
  v##i = _mm_blendv_epi8(_mm_sha256rnds2_epu32(v##i, v3, sum), sum, v##i);                                             \
  sum = _mm_xor_si128(_mm_blendv_epi8(sum, sum, sum), _mm_cmpestrm(v##i, n + i, v5, n, 0x44));
#define PRESSURE(name, features)                                                                                       \
  WITH(features) void name(int n) {                                                                                    \
    EACH(LOAD)                                                                                                         \
    __m128i sum = v1;                                                                                                  \
    for (int i = 0; i < 2 * n; i++) {                                                                                  \
      EACH(MIX)                                                                                                        \
    }                                                                                                                  \
    EACH(ADD)                                                                                                          \
    show(#name, &sum, sizeof sum);                                                                                     \
  }

PRESSURE(legacy, "sse4.2,sha")
PRESSURE(with_vex, "avx2,sha")

WITH("avx") void branches(int n) {
  __m256i mask = _mm256_set1_epi32(3 * n);
  for (int i = 0; i < 8; i++) {
    __m256i x = _mm256_set1_epi32(i);
    if (_mm256_testz_si256(x, mask))
      printf("z");
    if (!_mm256_testc_si256(x, mask))
      printf("c");
    if (_mm_testnzc_si128(_mm256_castsi256_si128(x), _mm256_castsi256_si128(mask)) == 1)
      printf("n");
    printf("%d ", _mm256_testz_si256(mask, x) ? i : n);
  }
  printf("\n");
}

WITH("avx") void cleared(int n) {
  __m256 kept = _mm256_set1_ps(n);
  __asm__("" : "+x"(kept));
  _mm256_zeroupper();
  kept = _mm256_add_ps(kept, kept);
  _mm256_zeroall();
  show("cleared", &kept, sizeof kept);
}

WITH("rdrnd,rdseed,xsave,fxsr") void state(void) {
  unsigned a = 0, b = 0, processor;
  unsigned short c = 0;
  while (a == b || !c)
    if (!_rdrand32_step(&a) || !_rdseed32_step(&b) || !_rdrand16_step(&c))
      c = 0;
  unsigned long long before = __rdtsc(), after = __rdtscp(&processor);
  printf("counters %d, enabled %d\n", (after - before + (1ull << 40)) >> 41 == 0, (int)_xgetbv(0) & 7);

  static _Alignas(64) unsigned char saved[4096];
  unsigned mode = _mm_getcsr(), found[2];
  _mm_setcsr(mode | 0x2000);
  _fxsave(saved);
  memcpy(&found[0], saved + 24, 4);
  _mm_setcsr(mode | 0x4000);
  _xsave(saved, 2);
  memcpy(&found[1], saved + 24, 4);
  _mm_setcsr(mode);
  printf("rounding %x %x\n", found[0] & 0x6000, found[1] & 0x6000);
}

int main(void) {
  for (unsigned i = 0; i < 64; i++)
    table[i] = (i + one) * 2654435761u;
  gathers(one);
  masked(one);
  legacy(one);
  with_vex(one);
  branches(one);
  cleared(one);
  state();
  return 0;
}
