// Loops that are vectorised or unrolled, each run at every short length and with its arrays overlapping in every way.
// It prints a checksum for each.
int printf(const char *, ...);

#define LOOP(name, type, body)                                                \
  __attribute__((noinline)) static long name##_loop(type *a, type *b, int n) { \
    long result = 0;                                                          \
    body;                                                                     \
    return result;                                                            \
  }                                                                           \
  static void name(void) {                                                    \
    unsigned sum = 0;                                                         \
    for (int n = -1; n < 70; n += 1 + n / 20 * 2)                             \
      for (int gap = -18; gap <= 100; gap += gap < 18 ? 1 : 41) {             \
        static type memory[256];                                              \
        for (int i = 0; i < 256; i++) memory[i] = (i * 37 + n) % 23 - 9;      \
        sum = sum * 31 + name##_loop(memory + 30, memory + 30 + gap, n);      \
        for (unsigned i = 0; i < sizeof memory; i++)                          \
          sum = sum * 33 + ((unsigned char *)memory)[i];                      \
      }                                                                       \
    printf(#name " %x\n", sum);                                               \
  }

#define EACH for (int i = 0; i < n; i++)

LOOP(adds, unsigned, EACH a[i] += b[i] ^ n)
LOOP(bytes, unsigned char, EACH a[i] = (a[i] + b[i] + 1) >> 1)
LOOP(shorts, short, EACH a[i] = b[i] < 0 ? -b[i] : b[i] * 3)
LOOP(scales, double, EACH a[i] = b[i] * 0.5 + a[i])
LOOP(invariant, float, EACH a[i] = b[3] - a[i])
LOOP(rotates, double, EACH { double x = a[i]; double y = b[i]; a[i] = x + y; b[i] = x - y; })
LOOP(converts, float, EACH a[i] = b[i] > 1 ? i : 2)
LOOP(counts, int, EACH a[i] = 5 * i + n)
LOOP(pointers, unsigned long long, for (unsigned long long *end = a + n + 1; a != end; a++) *a -= *b++ << 2)
LOOP(inclusive, unsigned, for (long i = 2; i <= n; i++) a[i] = b[i - 1] | b[i + 1])
LOOP(widths, unsigned, EACH a[i] += ((unsigned char *)b)[i])
LOOP(sums, signed char, EACH result += a[i] * b[i])
LOOP(largest, int, int most = -5; EACH most = a[i] > most ? a[i] : most; result = most)
LOOP(matches, short, int count = 3; EACH count += a[i] == b[i]; result = count)
LOOP(prefixes, unsigned, unsigned total = 0; EACH a[i] = total += b[i]; result = total)
LOOP(last, int, EACH result = a[i] = b[i] - 1)
LOOP(nest, unsigned, for (int i = 0; i < 3; i++) for (int j = 0; j < 4 && j < n; j++) result += a[i] -= b[j])

int main(void) {
  adds(), bytes(), shorts(), scales(), invariant(), rotates(), converts(), counts(), pointers(), inclusive();
  widths(), sums(), largest(), matches(), prefixes(), last(), nest();
}
