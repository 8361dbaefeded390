#define RETURN_77                                                          \
  ".pushsection .data; .p2align 2; module_number: .word 77; .popsection\n" \
  "ldr r0, 2f; 1: ldr r0, [pc, r0]; bx lr\n"                               \
  "2: .word module_number - (1b + 8)"
#define SUM_DOWN_TO_ZERO "1: add %0, %0, %1\n subs %1, %1, #1\n bne 1b\n b .Lover%=\n udf #0\n .Lover%=:"
#define COMPARE_WITH_ONE "cmp %0, #1; beq %l[single]; bhi %l2"
#define ADD_7_AND_TEST_SIGN "adds %0, %0, #7; bmi %l[several]"

static long long wide __attribute__((aligned(8))) = 0x1122334455667788;

NOINLINE static void integers(int a) {
  int sum, shifted, inverted, loaded, stored;
  __asm__("add %0, %1, %2" : "=r"(sum) : "r"(a), "I"(0xff00));
  __asm__("mov %0, %1, lsl %2 @ a comment" : "=l"(shifted) : "l"(a), "M"(5));
  __asm__("mvn %0, #%B1" : "=r"(inverted) : "K"(-10));
  __asm__("ldr %0, %1" : "=r"(loaded) : "m"(one));
  __asm__("str %1, %0" : "=Q"(stored) : "r"(sum));
  __asm__("eor %0, %0, %1; add %0, %0, #%c2" : "+r"(a) : "r"(sum), "i"(3) : "cc");
  printf("%d %d %d %d %d %d\n", sum, shifted, inverted, loaded, stored, a);
}

// The exclusive load takes only an even register and the next.
NOINLINE static void pairs(int odd, long long step) {
  long long loaded;
  __asm__ volatile("add %1, %1, #1; ldrexd %0, %H0, [%2]; clrex" : "=&r"(loaded), "+r"(odd) : "r"(&wide) : "memory");
  __asm__("adds %Q0, %Q0, %Q1; adc %R0, %R0, %R1" : "+r"(loaded) : "r"(step) : "cc");
  printf("%d %llx\n", odd, loaded);
}

NOINLINE static void floats(float f, double d) {
  float root;
  double kept = d * 3;
  __asm__("vsqrt.f32 %0, %1" : "=t"(root) : "t"(f));
  __asm__("vadd.f64 %P0, %P0, %P0" : "+w"(d));
  __asm__ volatile("vmov.f64 d8, #1.0; vmov.f64 d9, #1.0; vmov.f32 s3, #1.0" ::: "q4", "s3");
  printf("%g %g %g\n", root, d, kept);
}

NOINLINE static long clobbers(long n) {
  fflush(stdout);
  register int number __asm__("r7") = 4, result __asm__("r0") = 1, size __asm__("r2") = 6;
  register const char *text __asm__("r1") = "write\n";
  __asm__ volatile("svc #0" : "+r"(result) : "r"(number), "r"(text), "r"(size) : "memory");
  return result + n;
}

NOINLINE static unsigned literal(void) {
  unsigned n;
  __asm__("ldr %0, =0x12345678" : "=r"(n));
  return n + one;
}

static void operands(int n) {
  integers(n + 6), pairs(n, 0xffffffffLL * n), floats(16.0f * n, 1.5 * n);
  printf("%x\n", literal());
}
