#define RETURN_77 "mov w0, #77\n ret"
#define SUM_DOWN_TO_ZERO "1: add %w0, %w0, %w1\n subs %w1, %w1, 1\n b.ne 1b\n b .Lover%=\n brk 0\n .Lover%=:"
#define COMPARE_WITH_ONE "cmp %w0, 1\n b.eq %l[single]\n b.hi %l[several]"
#define ADD_7_AND_TEST_SIGN "add %w0, %w0, 7\n tbnz %w0, 31, %l[several]"

typedef float floats __attribute__((vector_size(16)));
typedef short shorts __attribute__((vector_size(8)));

NOINLINE static void registers(int n) {
  int a = n, b, c;
  long wide = 0x123456789L * n, high;
  char byte = 3 * n;
  __asm__("adds %w0, %w0, %w1" : "+r"(a) : "r"(n * 2) : "cc");
  __asm__("mov %w0, %w1\n add %w0, %w0, %w2" : "=&r"(b) : "r"(a), "r"(n));
  __asm__("sub %w0, %w0, %w2" : "=r"(c) : "0"(b), "rZ"(0));
  __asm__("mul %w[value], %w[value], %w[factor]" : [value] "+r"(c) : [factor] "r"(n + 4));
  __asm__("umulh %0, %1, %x1\n rev %1, %1" : "=&r"(high), "+r"(wide));
  __asm__("neg %w0, %w0" : "+r"(byte));
  printf("%d %d %d %lx %lx %d\n", a, b, c, wide, high, byte);
}

NOINLINE static void memory(int n) {
  int local = n, array[4] = {1, 2, 3, 4}, loaded, failed;
  __asm__("ldr %w0, %1" : "=r"(loaded) : "m"(local));
  __asm__("str %w1, %0" : "=m"(array[n]) : "r"(loaded + 9));
  __asm__("1: ldaxr %w0, %2\n add %w0, %w0, %w3\n stlxr %w1, %w0, %2\n cbnz %w1, 1b"
          : "=&r"(loaded), "=&r"(failed), "+Q"(global)
          : "r"(n));
  __asm__ volatile("dmb ish\n prfm pldl1keep, %a0" : : "r"(array) : "memory");
  printf("%d %d %d\n", array[1], loaded, global);
}

NOINLINE static void immediates(int n) {
  long wide = n;
  __asm__("add %w0, %w0, %1\n and %w0, %w0, %2\n add %w0, %w0, #%c3" : "+r"(n) : "I"(4095), "K"(0xff0), "i"(40));
  __asm__("eor %0, %0, %1\n lsl %0, %0, %2" : "+r"(wide) : "L"(0xffff00000000L), "n"(3));
  printf("%d %lx\n", n, wide);
}

NOINLINE static void floating(int n) {
  float single = 16 * n;
  double real = n + 1;
  floats vector = {1, 2, 3, n};
  shorts halves = {1, 2, n, 4};
  long double quad = n, copied;
  __asm__("fsqrt %s0, %s0" : "+w"(single));
  __asm__("fmul %d0, %d0, %d1" : "+w"(real) : "w"(1.5));
  __asm__("rev64 %0.4s, %0.4s\n movi v1.2d, #0\n movi v8.2d, #0" : "+w"(vector) : : "v1", "v8");
  __asm__("mul %0.4h, %0.4h, %0.4h" : "+w"(halves));
  __asm__("mov %0.16b, %1.16b" : "=w"(copied) : "w"(quad));
  printf("%g %g %g %g %d %Lg\n", single, real, vector[0], vector[2], halves[3], copied);
}

NOINLINE static long clobbers(long n) {
  long a = n * 3, b = n * 5 + one, c = n * 7 + one, thread;
  __asm__ volatile("mov x19, 0\n mov x28, 0\n mov x9, 0\n mov x30, 0" : : : "x19", "x28", "x9", "x30");
  __asm__("mrs %0, tpidr_el0" : "=r"(thread));
  fflush(stdout);
  register long number __asm__("x8") = 64, result __asm__("x0") = 1, length __asm__("x2") = 12;
  register const char *text __asm__("x1") = "system call\n";
  __asm__ volatile("svc 0" : "+r"(result) : "r"(number), "r"(text), "r"(length) : "memory");
  return a + b + c + result + (thread == (long)__builtin_thread_pointer());
}

static void operands(int n) { registers(n), memory(n), immediates(n), floating(n); }
