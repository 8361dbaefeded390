// The peer looks at the registers that held the arguments, once the call has returned.
// targets: x8664 aarch64
// peer: -DPEER
// prints: ^9 0 0 0, 9 0 0 1$
int printf(const char *, ...);
#ifdef PEER
static void show(const char *format, void *f) {
#ifdef __aarch64__
  register long a __asm__("x0") = 2, b __asm__("x1") = 3, c __asm__("x2") = 4;
  register double d __asm__("d1") = 1;
  __asm__("blr %4" : "+r"(a), "+r"(b), "+r"(c), "+w"(d) : "r"(f) : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
          "x12", "x13", "x14", "x15", "x16", "x17", "x30", "v0");
#else
  long a, first = 2, b = 3, c = 4;
  register double d __asm__("xmm1") = 1;
  __asm__("call *%5" : "=a"(a), "+D"(first), "+S"(b), "+d"(c), "+x"(d) : "b"(f) : "rcx", "r8", "r9", "r10", "r11", "xmm0");
#endif
  printf(format, a, b, c, (int)d);
}
long all(long, long, long), used(long, long, long);
int main(void) {
  show("%ld %ld %ld %d, ", all);
  show("%ld %ld %ld %d", used);
}
#else
__attribute__((zero_call_used_regs("all"))) long all(long a, long b, long c) { return a + b + c; }
__attribute__((zero_call_used_regs("used-gpr-arg"))) long used(long a, long b, long c) { return a + b + c; }
#endif
