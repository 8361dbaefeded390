// The ways in which a program may reach a static. The test writes a list of ARRAY, TABLE and SCALAR,
// each with one of these ways, and a main that calls every run_NAME.
#include <stdio.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define OPAQUE(x) ({ __typeof__(x) volatile copy = (x); copy; })
#define COUNT(a) ((long)(sizeof a / sizeof *a))

typedef struct { long key, value, spare; } Record;

static KEEP long sum(const void *begin, const void *end) {
  long total = 0;
  for (const char *p = begin; p != end; p++) total = (total * 3 + *p) % 10007;
  return total;
}

#define FORWARD(T, a) long t = 0; for (const T *p = a; p != a + COUNT(a); p++) t = (t * 3 + *p) % 10007; return t;
#define BACKWARD(T, a) long t = 0; for (long i = COUNT(a); i > 0; i--) t = (t * 3 + a[i - 1]) % 10007; return t;
#define BOUNDS(T, a) return sum(a, a + COUNT(a));
#define FROM_ONE(T, a) return a[OPAQUE(one) - 1] + a[OPAQUE(COUNT(a)) - 1];
#define FROM_LETTER(T, a) return a[OPAQUE(one + 'a') - 'a'];
#define FROM_END(T, a) return (a + COUNT(a))[-OPAQUE(one)];
#define MIDDLE(T, a) return *OPAQUE(&a[COUNT(a) / 2]);
#define LAST(T, a) return a[COUNT(a) - 1] + a[OPAQUE(one)];
#define END_IN_DATA(T, a) static const T *volatile end = a + COUNT(a); return end[-1];
#define END_IN_CODE(T, a) return OPAQUE(a + COUNT(a))[-1];

#define ARRAY(T, a, n, way, ...) \
  static T a[n] __VA_ARGS__; \
  KEEP void fill_##a(long one) { for (long i = 0; i < n; i++) a[i] += (T)(i * one + __LINE__); } \
  KEEP long read_##a(long one) { way(T, a) } \
  KEEP long run_##a(long one) { fill_##a(one); return read_##a(one); }

#define TABLE(T, a, n, way) \
  static const T a[n] = {__LINE__, 2 * __LINE__ % 99, [n - 1] = 7}; \
  KEEP long run_##a(long one) { way(T, a) }

#define RECORDS(a, n) \
  static Record a[n]; \
  KEEP void fill_##a(long one) { for (long i = 0; i < n; i++) a[i].value += i * one + __LINE__; } \
  KEEP long run_##a(long one) { \
    long t = 0; \
    fill_##a(one); \
    for (long i = n - 1; i >= 0; i--) t = (t * 3 + a[i].value) % 10007; \
    return t; \
  }

#define SCALAR(T, a, ...) \
  static T a __VA_ARGS__; \
  KEEP void set_##a(long one) { if (a > 90) a = 5; else a += one + __LINE__ % 30; } \
  KEEP long run_##a(long one) { set_##a(one); return a; }

#define SWITCH(a) \
  static KEEP long pick_##a(long n) { \
    switch (n) { \
    case 0: return printf("zero\n"); \
    case 1: return OPAQUE(n) * __LINE__; \
    case 2: return puts(#a) > 0; \
    case 3: return OPAQUE(n) << 3; \
    case 4: return (long)(OPAQUE(2.5) * __LINE__); \
    case 5: { int local[12] = {1, 2, 3, __LINE__, 5, 6, 7, 8, 9, 10, 11, 12}; return sum(local, local + 12); } \
    default: __builtin_unreachable(); \
    } \
  } \
  static KEEP long tail_##a(long n) { return pick_##a(n % 6); } \
  static long (*const volatile pointer_##a)(long) = tail_##a; \
  KEEP long run_##a(long one) { \
    long t = OPAQUE(&tail_##a) == pointer_##a; \
    for (long i = 0; i < 6; i++) t += tail_##a(i * one); \
    return t; \
  }
