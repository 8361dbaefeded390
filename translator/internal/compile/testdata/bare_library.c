// What libgcc has for a machine with no multiplier and no floats, and so lacks on x86. Floats come as their bits.

#include <stdint.h>

typedef uint32_t sf;
typedef uint64_t df;

#define CAST(from, to, x) ((union { from in; to out; }){x}.out)
#define OF_sf(x) CAST(sf, float, x)
#define OF_df(x) CAST(df, double, x)
#define TO_sf(x) CAST(float, sf, x)
#define TO_df(x) CAST(double, df, x)

#define INTEGER(mode, u, s)                        \
  u __mul##mode##3(u a, u b) { return a * b; }     \
  u __udiv##mode##3(u a, u b) { return a / b; }    \
  u __umod##mode##3(u a, u b) { return a % b; }    \
  s __div##mode##3(s a, s b) { return a / b; }     \
  s __mod##mode##3(s a, s b) { return a % b; }

#ifdef __x86_64__
INTEGER(di, uint64_t, int64_t)
#else
INTEGER(si, uint32_t, int32_t)
#endif

#define CONVERT(f, mode, u, s)                     \
  f __float##mode##f(s a) { return TO_##f(a); }    \
  f __floatun##mode##f(u a) { return TO_##f(a); }  \
  s __fix##f##mode(f a) { return OF_##f(a); }      \
  u __fixuns##f##mode(f a) { return OF_##f(a); }

// A comparison gives -1, 0 or 1, and for a NaN whatever makes it false.
#define COMPARE(f, name, unordered)                                                          \
  int __##name##f##2(f a, f b) {                                                             \
    if (__builtin_isunordered(OF_##f(a), OF_##f(b))) return unordered;                       \
    return (OF_##f(a) > OF_##f(b)) - (OF_##f(a) < OF_##f(b));                                \
  }

#define FLOAT(f)                                                                             \
  f __add##f##3(f a, f b) { return TO_##f(OF_##f(a) + OF_##f(b)); }                          \
  f __sub##f##3(f a, f b) { return TO_##f(OF_##f(a) - OF_##f(b)); }                          \
  f __mul##f##3(f a, f b) { return TO_##f(OF_##f(a) * OF_##f(b)); }                          \
  int __unord##f##2(f a, f b) { return __builtin_isunordered(OF_##f(a), OF_##f(b)); }        \
  COMPARE(f, eq, 1) COMPARE(f, lt, 1) COMPARE(f, le, 1) COMPARE(f, gt, -1) COMPARE(f, ge, -1) \
  CONVERT(f, si, uint32_t, int32_t) CONVERT(f, di, uint64_t, int64_t)

FLOAT(sf)
FLOAT(df)

sf __divsf3(sf a, sf b) { return TO_sf(OF_sf(a) / OF_sf(b)); }
df renamed_division(df a, df b) { return TO_df(OF_df(a) / OF_df(b)); }
df __extendsfdf2(sf a) { return TO_df(OF_sf(a)); }
sf __truncdfsf2(df a) { return TO_sf(OF_df(a)); }

// Only the translator's code is held to aligned accesses.
void set_flags(uintptr_t flags) {
#if TRANSLATED && __x86_64__
  __builtin_ia32_writeeflags_u64(flags);
#elif TRANSLATED
  __builtin_ia32_writeeflags_u32(flags);
#endif
}
