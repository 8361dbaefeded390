// Prints a hash of each kind of operation's results. It passes only integers to other files, so it runs whatever
// the target does with floats and vectors.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KEEP __attribute__((noinline))

typedef uint64_t u64;
typedef uint8_t bytes __attribute__((vector_size(16)));
typedef int16_t shorts __attribute__((vector_size(16)));
typedef int32_t ints __attribute__((vector_size(32)));
typedef float floats __attribute__((vector_size(32)));
typedef _Bool flags __attribute__((ext_vector_type(16)));

void set_flags(uintptr_t);

static u64 hash;

KEEP void mix(u64 x) { hash = (hash << 7 | hash >> 57) + x + (hash >> 3); }

KEEP void mix_memory(const void *p, size_t size) {
  for (size_t i = 0; i < size; i++) mix(((const volatile uint8_t *)p)[i]);
}

#define ARITHMETIC(name, type)                                        \
  KEEP void name(u64 x, u64 y) {                                      \
    type a = x, b = y, result;                                        \
    mix((type)((u64)a * b));                                          \
    mix(a < b ? a : b);                                               \
    mix(a / 7);                                                       \
    mix(a % 10);                                                      \
    mix((type)(a >> (y & 7)));                                        \
    mix(__builtin_mul_overflow(a, b, &result));                       \
    mix(__builtin_add_overflow(a, b, &result));                       \
    if (b != 0 && b != (type)-1) mix(a / b), mix((type)(x >> 1) % b); \
  }

ARITHMETIC(s8, int8_t)
ARITHMETIC(u16, uint16_t)
ARITHMETIC(s32, int32_t)
ARITHMETIC(u32, uint32_t)
ARITHMETIC(s64, int64_t)
ARITHMETIC(unsigned64, u64)

KEEP void bits(u64 x, u64 y) {
  mix(__builtin_bswap16(x));
  mix(__builtin_bswap32(x));
  mix(__builtin_bswap64(x));
  mix(__builtin_bitreverse32(x));
  mix(__builtin_popcountll(x));
  mix(__builtin_clzg((uint32_t)x, 32));
  mix(__builtin_clzg(x, 64));
  mix(__builtin_ctzg((uint16_t)x, 16));
  mix(__builtin_ctzg(x, 64));
  mix(__builtin_rotateleft8(x, y));
  mix(__builtin_rotateright64(x, y));
  switch ((uint8_t)x) {
    case 0: mix(3); break;
    case 0x80: mix(y);
    case 0xff: mix(~y);
  }
}

KEEP void reals(u64 x, u64 y) {
  double a = (int64_t)x, b = (double)y + 1;
  float c = (uint32_t)x, d = (int16_t)y;
  double doubles[] = {a + b, a * c, a / b, __builtin_fabs(a), -b, a < b ? a : b, __builtin_copysign(b, a)};
  float singles[] = {c - d, a, x, c * d};
  mix_memory(doubles, sizeof doubles);
  mix_memory(singles, sizeof singles);
  mix((int64_t)(a / b / 4));
  mix((uint32_t)(c / 2));
  mix(c >= d);
}

KEEP void vectors(u64 x, u64 y) {
  u64 words[4] = {x, y, x + y, ~x};
  bytes a, b;
  ints wide;
  memcpy(&a, words, sizeof a);
  memcpy(&b, words + 2, sizeof b);
  memcpy(&wide, words, sizeof wide);
  bytes results[] = {
      a + b, a >> (b & 7), a < b, (bytes)((shorts)a >> 3), x < y ? a : b, __builtin_elementwise_max(a, b),
      __builtin_shufflevector(a, b, 0, 17, 2, 19, 4, 4, 4, 31, 8, 9, 1, 0, 16, 13, 14, 3),
  };
  floats converted = __builtin_convertvector(wide, floats) * 3;
  flags mask = __builtin_convertvector(a > b, flags);
  mix_memory(results, sizeof results);
  mix_memory(&converted, sizeof converted);
  mix_memory(&mask, sizeof mask);
  mix(a[y & 15]);
  mix(__builtin_reduce_xor(wide));
}

struct __attribute__((packed)) odd {
  char c;
  u64 whole;
  double real;
  int16_t half;
  bytes lanes;
};

struct triple {
  int32_t a, b;
  int16_t c[3];
};

KEEP void move(struct odd *p, struct triple *t, u64 x) {
  p->whole += x;
  p->real = p->half;
  p->half = x >> 5;
  p->lanes += (uint8_t)x;
  memcpy(t + 1, t, 14);
  memset(t, x, 7);
  memcpy(t->c, &p->whole, 5);
  mix(memcmp(p, t, 3) > 0);
}

// With the flag that checks alignment set, x86 faults on any unaligned access to a scalar.
KEEP void memory(u64 x, u64 y) {
  static _Alignas(16) struct odd odd;
  static struct triple triples[2];
  const uintptr_t check_alignment = 1 << 18;
  set_flags(check_alignment);
  move(&odd, triples, x ^ y);
  set_flags(0);
  mix_memory(&odd, sizeof odd);
  mix_memory(triples, sizeof triples);
}

KEEP void atomics(u64 x, u64 y) {
  static _Alignas(8) struct {
    uint8_t small[4];
    uint16_t medium[2];
    u64 large;
  } shared;
  uint8_t expected = shared.small[x & 3] + (y & 1);
  mix(__atomic_compare_exchange_n(&shared.small[x & 3], &expected, y, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
  mix(expected);
  mix(__atomic_fetch_add(&shared.small[y & 3], x, __ATOMIC_SEQ_CST));
  mix(__atomic_fetch_nand(&shared.medium[x & 1], y, __ATOMIC_RELAXED));
  mix(__atomic_exchange_n(&shared.large, x, __ATOMIC_RELEASE));
  __atomic_store_n(&shared.medium[y & 1], x, __ATOMIC_SEQ_CST);
  mix(__atomic_load_n(&shared.large, __ATOMIC_ACQUIRE));
  mix_memory(&shared, sizeof shared);
}

int main(void) {
  static const u64 values[] = {
      0, 1, 2, 0x7f, 0x80, 0xffff, 0x80000000, 0xffffffff, 0x123456789abcdef0, 1ull << 63, -1ull, -1000003ull,
      0xfedcba9876543211,
  };
  void (*const kinds[])(u64, u64) = {s8, u16, s32, u32, s64, unsigned64, bits, reals, vectors, memory, atomics};
  const size_t count = sizeof values / sizeof *values;
  for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
    hash = 0;
    for (size_t i = 0; i < count * count; i++) kinds[kind](values[i / count], values[i % count]);
    printf("%zu %016llx\n", kind, (unsigned long long)hash);
  }
}
