// The peer counts on the alignment that the flag promises.
// targets: x8664 x8632
// flags: -mstack-alignment=64
// peer: -DPEER
// prints: ^0 0 0$
int printf(const char *, ...);
int callee(void);
#ifdef PEER
int callee(void) {
  _Alignas(64) char b[64], *p = b;
  __asm__ volatile("" : "+r"(p));
  return (unsigned long)p & 63;
}
#else
#define CALLER(name, size) __attribute__((noinline)) int name(int n) { \
    volatile char padding[size]; \
    padding[0] = n; \
    return callee() + padding[0]; \
  }
CALLER(small, 8)
CALLER(large, 24)
CALLER(dynamic, n + 3)
__attribute__((force_align_arg_pointer)) int main(int argc, char **argv) {
  printf("%d %d %d\n", small(argc - 1), large(argc - 1), dynamic(argc - 1));
}
#endif
