// Inlining, loops, constants, a switch, wide values and exceptions: whatever a source position might disturb.

typedef int lanes __attribute__((vector_size(32)));
typedef unsigned long long wide;

extern "C" int memcmp(const void *, const void *, __SIZE_TYPE__);
int observe(long);
double table[64];

namespace outer {
struct Counter {
  long count = 0;
  ~Counter() { observe(count); }
  void add(long n) { count += n * 3 + observe(n); }
};

template <class T> inline T mix(T a, T b) { return (a << 3) + b / 7 + (a ^ 0x12345); }
}  // namespace outer

wide loops(const int *p, int n, wide seed) {
  outer::Counter counter;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 64; j++) table[j] = table[j] * 1.25 + p[i + 1] * 0.75 + p[i + 2];
    switch (p[i]) {
      case 0: counter.add(i); break;
      case 1: seed = outer::mix<wide>(seed, i); continue;
      case 2: seed += outer::mix(i, n) + (long)&table[3]; break;
      case 3: table[i & 63] *= 1.25; counter.add((long)&table[3]); break;
      case 5: return seed;
    }
    seed += memcmp(p, p + i, 6) < 0;
  }
  return seed * seed;
}

int handler(lanes *a, const lanes *b) {
  try {
    *a = *a * *b + observe(1);
  } catch (int thrown) {
    return outer::mix(thrown, (*b)[3]);
  }
  return observe((*a)[7]);
}
