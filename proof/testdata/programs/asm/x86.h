#define RETURN_77 "movl $77, %eax; ret"
#define SUM_DOWN_TO_ZERO "1: addl %1, %0; decl %1; jnz 1b; jmp .Lover%=; ud2; .Lover%=:"
#define COMPARE_WITH_ONE "cmpl $1, %0; je %l[single]; ja %l[several]"
#define ADD_7_AND_TEST_SIGN "addl $7, %0; js %l[several]"

typedef float floats __attribute__((vector_size(16)));

NOINLINE static void registers(int n) {
  int a = n, b, c;
  __asm__("addl %1, %0" : "+r"(a) : "r"(n * 2) : "cc");
  __asm__("movl %1, %0; addl %2, %0" : "=&r"(b) : "r"(a), "r"(n));
  __asm__("subl %2, %0" : "=r"(c) : "0"(b), "g"(3));
  __asm__("imull %[factor], %[value]" : [value] "+r"(c) : [factor] "rm"(n + 4));
  printf("%d %d %d\n", a, b, c);

  unsigned low, high;
  __asm__("mull %3" : "=a"(low), "=d"(high) : "a"(0x89abcdefu * n), "r"(0x12345678u));
  __asm__("shll %%cl, %0" : "+r"(low) : "c"(n + 2));
  __asm__("xchgl %0, %1" : "+b"(low), "+S"(high));
  printf("%x %x\n", low, high);

  char byte = n;
  short half = 0x1234 * n;
  __asm__("negb %0; rolw $4, %1" : "+q"(byte), "+r"(half));
  __asm__("xchgb %b0, %h0; incw %w0; notl %k0" : "+Q"(a));
  printf("%d %x %x\n", byte, half, a);
}

NOINLINE static void memory(int n) {
  int local = n, array[4] = {1, 2, 3, 4}, loaded;
  char from[8] = "copied", to[8], *source = from, *destination = to;
  unsigned long count = sizeof from;
  __asm__("addl %1, %0" : "+m"(local) : "ir"(9));
  __asm__("movl %1, %0" : "=m"(array[n]) : "r"(local));
  __asm__("lock xaddl %0, %1" : "=r"(loaded), "+m"(global) : "0"(n));
  __asm__ volatile("rep movsb" : "+S"(source), "+D"(destination), "+c"(count) : : "memory");
  __asm__ volatile("" : : "r"(array) : "memory");
  printf("%d %d %d %d %s %ld\n", local, array[1], loaded, global, to, count);
}

NOINLINE static void immediates(int n) {
  __asm__("shll %1, %0; addl $%c2, %0; addl $%n2, %0; xorl %3, %0" : "+r"(n) : "I"(3), "i"(40), "n"(-2));
  __asm__("{addl $1, %0|add %0, 1}" : "+r"(n));
  char below, equal;
  __asm__("cmpl %3, %2" : "=@ccb"(below), "=@ccz"(equal) : "r"(n), "r"(n + one));
  printf("%d %d %d\n", n, below, equal);
}

NOINLINE static void floating(int n) {
  double real = n + 1;
  floats vector = {1, 2, 3, n};
  long double extended = 16 * n, scaled;
  __asm__("mulsd %1, %0" : "+x"(real) : "xm"(1.5));
  __asm__("shufps $27, %0, %0; xorps %%xmm1, %%xmm1" : "+x"(vector) : : "xmm1");
  __asm__("fsqrt" : "+t"(extended));
  __asm__("fscale" : "=t"(scaled) : "0"(extended), "u"(2.0L));
  printf("%g %g %g %Lg %Lg\n", real, vector[0], vector[3], extended, scaled);
}

NOINLINE static long clobbers(long n) {
  long a = n * 3, b = n * 5 + one, c = n * 7 + one;
  __asm__ volatile("xorl %%ebx, %%ebx; xorl %%esi, %%esi; xorl %%eax, %%eax" : : : "ebx", "esi", "eax");
#ifdef __x86_64__
  register long fixed __asm__("r10") = a;
  __asm__ volatile("leaq 1(%%r10), %q0; xorl %%r12d, %%r12d; xorl %%r15d, %%r15d" : "=r"(a) : "r"(fixed) : "r12", "r15");
  fflush(stdout);
  long written;
  __asm__ volatile("syscall" : "=a"(written) : "a"(1L), "D"(1L), "S"("system call\n"), "d"(12L) : "rcx", "r11", "memory");
  a += written;
#else
  register long fixed __asm__("edi") = a;
  __asm__ volatile("leal 1(%%edi), %0; xorl %%ecx, %%ecx" : "=r"(a) : "r"(fixed) : "ecx");
  fflush(stdout);
  // ebx is an operand here, and also where position-independent code wants its table.
  long written;
  __asm__ volatile("int $0x80" : "=a"(written) : "a"(4L), "b"(1L), "c"("system call\n"), "d"(12L) : "memory");
  long long pair = 0x1ffffffffLL * n;
  __asm__("addl $1, %%eax; adcl $0, %%edx" : "+A"(pair) : : "cc");
  a += written + (pair >> 32) + (long)pair;
#endif
  return a + b + c;
}

// Operands that clang passes by address: the tied input is wider than its output, whose
// neighbour must survive, and a struct goes through a register. (llc has no wider one on x86-32.)
NOINLINE static void indirect(int n) {
  int pair[2] = {0, 7};
  struct { short low, high; } halves = {n, 2};
  __asm__("" : "=g"(pair[0]) : "0"((long)(0x100000005LL * n)));
  __asm__ volatile("" : "+r,m"(pair[1]) : : "memory");
  __asm__("roll $16, %0" : "+r"(halves));
  printf("%d %d %d %d\n", pair[0], pair[1], halves.low, halves.high);
}

static void operands(int n) { indirect(n), registers(n), memory(n), immediates(n), floating(n); }
