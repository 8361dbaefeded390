// The number lies beyond 32 KiB, so both halves of its address count.
#define RETURN_77                                                               \
  ".pushsection .data; .skip 40000; module_number: .word 77; .popsection\n"     \
  ".set push; .set noreorder\n"                                                 \
  "lui $gp, %hi(_gp_disp); addiu $gp, $gp, %lo(_gp_disp); addu $gp, $gp, $25\n" \
  "lw $2, %got(module_number)($gp); jr $31; lw $2, %lo(module_number)($2)\n"    \
  ".set pop"
// The assembler fills the delay slots of these.
#define SUM_DOWN_TO_ZERO "1: addu %0, %0, %1\n addiu %1, %1, -1\n bnez %1, 1b\n b .Lover%=\n break\n .Lover%=:"
#define COMPARE_WITH_ONE "beq %0, 1, %l[single]\n bgtz %0, %l[several]"
#define ADD_7_AND_TEST_SIGN "addiu %0, %0, 7\n bltz %0, %l[several]"

NOINLINE static void registers(int n) {
  int a = n, b, c;
  long long wide = 0x123456789LL * n, product;
  char byte = 3 * n;
  __asm__("addu %0, %0, %1" : "+r"(a) : "d"(n * 2));
  __asm__("move %0, %1\n addu %0, %0, %2" : "=&r"(b) : "r"(a), "y"(n));
  __asm__("subu %0, %0, %z2" : "=r"(c) : "0"(b), "Jr"(0));
  __asm__("mul %[value], %[value], %[factor]" : [value] "+r"(c) : [factor] "c"(n + 4));
  __asm__("multu %L1, %M1\n mflo %L0\n mfhi %M0" : "=r"(product) : "r"(wide + (7LL << 32)) : "hi", "lo");
  __asm__("xor %D0, %D0, %0" : "+r"(wide));
  __asm__("negu %0, %0" : "+r"(byte));
  printf("%d %d %d %llx %llx %d\n", a, b, c, wide, product, byte);
}

NOINLINE static void memory(int n) {
  int local = n, array[4] = {1, 2, 3, 4}, loaded, stored, high;
  long long wide = (long long)n << 35;
  __asm__("lw %0, %1" : "=r"(loaded) : "m"(local));
  __asm__("sw %1, %0" : "=R"(array[n]) : "r"(loaded + 9));
  __asm__("lw %0, %D1" : "=r"(high) : "m"(wide));
  __asm__("1: ll %0, %2\n addu %1, %0, %3\n sc %1, %2\n beqz %1, 1b"
          : "=&r"(loaded), "=&r"(stored), "+ZC"(global)
          : "r"(n));
  __asm__ volatile("sync" : : : "memory");
  printf("%d %d %d %d\n", array[1], loaded, global, high);
}

NOINLINE static void immediates(int n) {
  __asm__("addiu %0, %0, %1\n andi %0, %0, %x2\n addiu %0, %0, %m3" : "+r"(n) : "I"(-4095), "K"(0xff0), "i"(40));
  __asm__("addu %0, %0, %1\n sll %0, %0, %y2" : "+r"(n) : "L"(0x50000), "P"(8));
  printf("%d\n", n);
}

NOINLINE static void floating(int n) {
  float single = 16 * n;
  double real = n + 1;
  __asm__("sqrt.s %0, %0" : "+f"(single));
  __asm__("mul.d %0, %0, %1\n mtc1 $0, $f2\n mtc1 $0, $f20" : "+f"(real) : "f"(1.5) : "$f2", "$f20");
  printf("%g %g\n", single, real);
}

NOINLINE static long clobbers(long n) {
  long a = n * 3, b = n * 5 + one, c = n * 7 + one, thread;
  __asm__ volatile("li $16, 0\n li $23, 0\n li $9, 0\n li $31, 0" : : : "$16", "$23", "$9", "$31");
  __asm__("rdhwr $3, $29\n move %0, $3" : "=r"(thread) : : "$3");
  fflush(stdout);
  register long result __asm__("$2") = 4004, file __asm__("$4") = 1, length __asm__("$6") = 12;
  register const char *text __asm__("$5") = "system call\n";
  __asm__ volatile("syscall"
                   : "+r"(result)
                   : "r"(file), "r"(text), "r"(length)
                   : "$3", "$7", "$8", "$9", "$10", "$11", "$12", "$13", "$14", "$15", "$24", "$25", "hi", "lo", "memory");
  return a + b + c + result + (thread != 0);
}

static void operands(int n) { registers(n), memory(n), immediates(n), floating(n); }
