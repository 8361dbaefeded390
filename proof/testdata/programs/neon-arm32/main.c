// What a processor with NEON, division and fused products adds, beside the intrinsics on vectors.
#include "neon.h"
#include <arm_acle.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

CONVENTIONS(our, DEFINE)

static volatile int one = 1;

NOINLINE static void print(int32x4_t v) { printf("%d %d %d %d\n", v[0], v[1], v[2], v[3]); }

NOINLINE static int32x4_t in_asm(int32x4_t a, int32x4_t b) {
  int32x4_t kept = a * b, sum, wide;
  int32x2_t pairs;
  __asm__("vadd.i32 %q0, %q1, %q2" : "=w"(sum) : "w"(a), "w"(b));
  __asm__("vpadd.i32 %P0, %e1, %f1" : "=w"(pairs) : "w"(sum));
  __asm__("vmovl.s16 %q0, %P1" : "=x"(wide) : "w"(pairs));
  register int32x4_t low __asm__("q1") = wide, high __asm__("q9") = sum;
  __asm__("vmla.i32 q1, q9, q9" : "+w"(low) : "w"(high));
  __asm__ volatile("vmov.i8 q8, #1; vmov.i8 d19, #1; vmov.i8 q10, #1" ::: "q8", "d19", "q10");
  return low + kept;
}

// Its operands need more than the lowest eight registers.
NOINLINE static int32x4_t crowded(int32x4_t a) {
  __asm__("vadd.i32 %q0, %q0, %q1; vadd.i32 %q0, %q0, %q2; vadd.i32 %q0, %q0, %q3; vadd.i32 %q0, %q0, %q4\n"
          "vadd.i32 %q0, %q0, %q5; vadd.i32 %q0, %q0, %q6; vadd.i32 %q0, %q0, %q7; vadd.i32 %q0, %q0, %q8\n"
          "vsub.i32 %q0, %q0, %q9; vmul.i32 %q0, %q0, %q10; vsub.i32 %q0, %q0, %q11; vadd.i32 %q0, %q0, %q12"
          : "+&w"(a)
          : "w"(a + 1), "w"(a * 2), "w"(a + 3), "w"(a * 4), "w"(a + 5), "w"(a * 6), "w"(a + 7), "w"(a * 8),
            "w"(a + 9), "w"(a * 10), "w"(a + 11), "w"(a * 12));
  return a;
}

// More vectors are live around a loop and a call than there are registers, in a frame beyond any displacement.
NOINLINE static int32x4_t pressure(int32x4_t a, int rounds) {
  volatile char room[70000];
  int32x4_t b = a + 1, c = a * b, d = c - 7, e = d ^ a, f = e << 2, g = f + b, h = g * 3, i = h >> 1, j = i + c;
  double x = rounds;
  for (int n = 0; n < rounds; n++) {
    int32x4_t first = a;
    a = b, b = c + d, c = d, d = e * f, e = f, f = g - h, g = h, h = i ^ j, i = j, j = first;
    room[n * 9000] = a[1], x = x * 1.5 + room[n * 9000];
    if (n == 3)
      print(a);
  }
  return a + b + c + d + e + f + g + h + i + j + (int)x;
}

// The constants and the table of these are beyond the reach of one instruction, and then of two.
#define FAR(name, bytes)                                                                                               \
  NOINLINE static int32x4_t name(int32x4_t a, int n) {                                                                 \
    a = a * (int32x4_t){3, 1000, -5, 77} + (int)(one * 1.2345e3);                                                      \
    switch (n) {                                                                                                       \
    case 0: a += a; break;                                                                                             \
    case 1: a ^= (int32x4_t){9, 8, 7, 6}; break;                                                                       \
    case 2: a <<= 3; break;                                                                                            \
    case 3: a *= a; break;                                                                                             \
    case 4: a = -a; break;                                                                                             \
    }                                                                                                                  \
    __asm__ volatile("b 1f\n.space " #bytes "\n1:" : "+w"(a));                                                         \
    return a + one;                                                                                                    \
  }
FAR(far, 5000)
FAR(farther, 300000)

NOINLINE static void scalars(int a, unsigned b, double x) {
  printf("%d %d %u %u %d\n", -100 / a, -100 % a, b / a, b % a, (signed char)b / (signed char)a);
  printf("%a %a\n", __builtin_fma(x, x, -1), (double)__builtin_fmaf(x, x, -1));
  __dmb(11), __dsb(15), __isb(15), __yield();
  unsigned status = __builtin_arm_get_fpscr();
  __builtin_arm_set_fpscr(status | 3 << 22);
  printf("%x\n", __builtin_arm_get_fpscr() >> 22 & 3);
  __builtin_arm_set_fpscr(status);
}

int main(void) {
  int32x4_t a = {one, 2 * one, -3, 40};
  print(peer_split(peer_half(one, 2, 8, 3), peer_whole(a, vget_low_s32(a), 0), 5, 0));
  print(call_back(a));
  print(in_asm(a, a * 3));
  print(crowded(a));
  print(pressure(a, 7 * one));
  print(farther(far(a, one), 3 * one));
  scalars(7 * one, 0xfffffff0 * one, 1 + 0x1.00001p-12 * one);
}
