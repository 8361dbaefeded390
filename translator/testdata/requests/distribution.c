// What distributions build with. It must cost no warning.
// flags: -fstack-clash-protection -fstack-protector-strong -fno-plt -fno-omit-frame-pointer -fexceptions -g
// flags: -fno-jump-tables
// flags on x8664 x8632 aarch64: -fzero-call-used-regs=used-gpr
// flags on x8664 x8632: -fcf-protection
// flags on aarch64: -mbranch-protection=standard
// want on x8664: callq \*printf@GOTPCREL\(%rip\)
// want on aarch64: :got:printf
// unwanted: jmp[lq] \*%|\bbr x([0-9]|1[0-5])\b
// prints: ^e 9 probed$
int printf(const char *, ...);
__attribute__((noinline)) void dispatch(int n) {
  switch (n) {
  case 0: printf("a%d", n);
  case 1: printf("b%d", n);
  case 2: printf("c%d", n);
  case 3: printf("d%d", n);
  case 4: printf("e%c", 28 + n);
  }
}
__attribute__((noinline)) int large(int n) {
  volatile char fixed[100000], dynamic[n];
  fixed[0] = 4, dynamic[0] = 5;
  return fixed[0] + dynamic[0];
}
int main(int argc, char **argv) {
  dispatch(argc + 3);
  printf("%d probed\n", large(argc << 16));
}
