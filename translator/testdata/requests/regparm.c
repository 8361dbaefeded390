// With -mregparm, the library's routines take their arguments in registers too.
// targets: x8632
// flags: -mregparm=3 -ffreestanding
// peer: -DPEER
// link: -Wl,--wrap=__udivdi3
// prints: ^700 7$
__attribute__((regparm(0))) int printf(const char *, ...);
#ifdef PEER
unsigned long long __wrap___udivdi3(unsigned long long a, unsigned long long b) { return a << 32 | b; }
#else
volatile unsigned long long a = 700, b = 7;
int main(void) {
  unsigned long long both = a / b;
  printf("%d %d\n", (int)(both >> 32), (int)both);
  return 0;
}
#endif
