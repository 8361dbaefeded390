// In a kernel, callers owe the stack only a word's alignment.
// targets: x8664
// flags: -mstack-alignment=8
// prints: ^0 0$
int printf(const char *, ...);
__attribute__((noinline)) int callee(void) {
  _Alignas(16) char b[16], *p = b;
  __asm__ volatile("" : "+r"(p));
  return (unsigned long)p & 15;
}
__attribute__((naked)) int misaligned(void) { __asm__("push %rax; push %rax; call callee; pop %rcx; pop %rcx; ret"); }
__attribute__((naked)) int aligned(void) { __asm__("push %rax; call callee; pop %rcx; ret"); }
__attribute__((force_align_arg_pointer)) int main(void) { printf("%d %d\n", aligned(), misaligned()); }
