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
LOOP(naturals, unsigned, for (unsigned i = 0; i < (unsigned)n + 1; i++) a[i] += b[i + 1] ^ i)
LOOP(later, short, for (unsigned i = a[0] & 7; i < (unsigned)n + 1; i++) a[i] ^= b[i])
LOOP(remaining, unsigned char, while (n-- > 0) *a++ ^= *b++; result = n + *a + *b)
LOOP(exhausts, unsigned, for (unsigned long left = n + 1; left; left--) *a++ += *b++)
LOOP(pairs, unsigned, for (long left = n; left > 1; left -= 2) *a++ += left)
LOOP(backwards, unsigned, for (int i = n - 1; i >= 0; i--) a[i] = b[i] * 3 + i)
LOOP(narrows, unsigned, for (long i = n; i > 0; i--) ((unsigned char *)a)[i] = b[i] >> 1)
LOOP(descends, short, for (long i = n; i > 0; i--) result -= a[i] = a[i - 1] + b[2])
LOOP(reverses, int, EACH a[i] = b[n - i])
LOOP(stops, unsigned, long i = 0; for (; i < n; i++) a[i] += b[i]; result = i)
LOOP(chosen, int, unsigned total = 7; EACH if (a[i] > -3 && a[i] < 9) total += a[i]; result = total)
LOOP(both, short, EACH a[i] = (a[i] > 0) & (b[i] < 4) ? 5 : 6)
LOOP(extremes, signed char, signed char least = 99; EACH least = a[i] < least ? a[i] : least; result = least)
LOOP(letters, signed char, EACH a[i] = b[i] >= -2 && b[i] <= 7 ? b[i] - 32 : b[i])
LOOP(rectifies, float, EACH a[i] = b[i] > 3 ? b[i] : 0)
LOOP(rounds, double, EACH result += (int)(a[i] * 1.5))
LOOP(halves, int, for (int i = 0; i < n; i++) result += a[i / 2] * (i % 4) + (i - 9) / 4)
LOOP(either, int, EACH if (b[i] > 2) a[i] = b[i] + 1; else a[i] = n)

int main(void) {
  adds(), bytes(), shorts(), scales(), invariant(), rotates(), converts(), counts(), pointers(), inclusive();
  widths(), sums(), largest(), matches(), prefixes(), last(), nest(), naturals(), later(), remaining();
  exhausts(), pairs(), backwards(), narrows(), descends(), reverses(), stops(), chosen(), both(), extremes();
  letters(), rectifies(), rounds(), halves(), either();
}
