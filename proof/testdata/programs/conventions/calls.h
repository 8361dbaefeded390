// Functions of each calling convention of x86-32, and their callers. Both code generators compile
// this file, and each calls the other's functions. On x86-64 all have the usual convention.
#include <stdio.h>

#ifdef __i386__
#define WITH(...) __attribute__((noinline, __VA_ARGS__))
#else
#define WITH(...) __attribute__((noinline))
#endif

#define EACH_CONVENTION(F) \
  F(plain, WITH(cdecl)) \
  F(one, WITH(regparm(1))) \
  F(two, WITH(regparm(2))) \
  F(three, WITH(regparm(3))) \
  F(standard, WITH(stdcall)) \
  F(standard_two, WITH(stdcall, regparm(2))) \
  F(fast, WITH(fastcall)) \
  F(method, WITH(thiscall))

struct small { short low, high; };
struct big { int v[5]; };

static volatile int unit = 1;

// A call through a pointer, with every argument register taken, still needs one for the address.
// The loop lets a stack pointer that is wrong by a word after each call drift far.
#define DEFINE(name, CC) \
  CC int THEIRS(name##_words)(int, char, short, int, int); \
  CC long long THEIRS(name##_pairs)(int, long long, long long, int); \
  CC double THEIRS(name##_reals)(const int *, float, int, double, long double, int); \
  CC struct big THEIRS(name##_structs)(int, struct small, int, struct big); \
  CC int OURS(name##_words)(int a, char b, short c, int d, int e) { return a + 3 * b + 5 * c + 7 * d + 11 * e * unit; } \
  CC long long OURS(name##_pairs)(int a, long long b, long long c, int d) { return a + 3 * b + c / d; } \
  CC double OURS(name##_reals)(const int *a, float b, int c, double d, long double e, int f) { \
    return *a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f; \
  } \
  CC struct big OURS(name##_structs)(int a, struct small b, int c, struct big d) { \
    _Alignas(64) volatile int room[a + 1]; \
    room[a] = c; \
    return (struct big){{a, b.low - b.high, room[a], d.v[0], d.v[4]}}; \
  } \
  static void name##_calls(int n) { \
    __typeof__(THEIRS(name##_words)) *volatile pointer = THEIRS(name##_words); \
    int words = 0; \
    for (int i = 0; i < 1000; i++) \
      words += THEIRS(name##_words)(i, -n, -300 * n, 4, n) + pointer(n, 2, i, words % 7, 5); \
    long long pairs = THEIRS(name##_pairs)(n, 0x123456789LL * n, -0xabcdef012345LL, 3); \
    double reals = THEIRS(name##_reals)(&words, 1.5f * n, 2, 2.25, 3.5L, n); \
    struct big b = THEIRS(name##_structs)(n, (struct small){9, -n}, 8, (struct big){{7, 6, 5, 4, 3 * n}}); \
    printf(#name " %d %llx %.2f %d %d %d %d %d\n", words, pairs, reals, b.v[0], b.v[1], b.v[2], b.v[3], b.v[4]); \
  }
EACH_CONVENTION(DEFINE)

#define CALL(name, CC) name##_calls(unit);
void OURS(calls)(void) { EACH_CONVENTION(CALL) }
