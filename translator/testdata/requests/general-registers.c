// targets: x8664 x8632 aarch64
// flags: -mgeneral-regs-only -fzero-call-used-regs=all -fstack-protector-all
// flags on x8664: -mcx16
// link: -latomic
// want: copy:
// unwanted on x8664 x8632: %[xy]?mm|%st|\bf(ld|st|ild)
// unwanted on aarch64: [ {][vqdsb]\d+\b
// prints: ^7 0 21 6 32 12 5$
int printf(const char *, ...);
struct block { long long words[9]; };
typedef int ints __attribute__((vector_size(16)));
#define APART __attribute__((noinline))
APART void copy(struct block *to, struct block *from) { *to = *from; }
APART void clear(struct block *b) { __builtin_memset(b, 0, sizeof *b); }
APART int last(struct block b) { return b.words[8] * 3; }
APART int sum(int n, ...) {
  __builtin_va_list list, other;
  __builtin_va_start(list, n);
  __builtin_va_copy(other, list);
  int total = 0;
  while (n--) total += __builtin_va_arg(other, int);
  return total;
}
APART int ones(unsigned long long n) { return __builtin_popcountll(n); }
APART void twice(ints *v) { *v += *v; }
APART long long load(long long *p) { return __atomic_load_n(p, __ATOMIC_ACQUIRE); }
int main(void) {
  static struct block a = {{[8] = 7}}, b;
  static ints v = {1, 2, 3, 6};
  static _Alignas(8) long long five = 5;
  volatile unsigned long long bits = 0xf0f0f0f0f0f0f0f0;
  copy(&b, &a);
  clear(&a);
  twice(&v);
  printf("%d %d %d %d ", (int)b.words[8], (int)a.words[8], last(b), sum(3, 1, 2, 3));
  printf("%d %d %d\n", ones(bits), v[3], (int)load(&five));
}
