// targets: x8664 x8632 aarch64
// flags: -fpatchable-function-entry=5,2
// flags on x8664 x8632: -fcf-protection
// flags on aarch64: -mbranch-protection=bti
// want: \.section __patchable_function_entries,"awo",@progbits,
// prints: ^3 -2 nop 4 nop 2.5$
int printf(const char *, ...);
extern unsigned char *__start___patchable_function_entries[], *__stop___patchable_function_entries[];
#ifdef __aarch64__
enum { nopBytes = 4, nop = 0x1f };
#else
enum { nopBytes = 1, nop = 0x90 };
#endif
__attribute__((noinline)) double prefixed(double x) { return __builtin_fabs(x) + 0.5; }
__attribute__((patchable_function_entry(1))) void plain(void) {}
__attribute__((patchable_function_entry(0))) void none(void) {}
int main(int argc, char **argv) {
  unsigned char **list = __start___patchable_function_entries;
  printf("%d ", (int)(__stop___patchable_function_entries - list));
  printf("%d %s ", (int)(list[0] - (unsigned char *)prefixed) / nopBytes, *list[0] == nop ? "nop" : "?");
  printf("%d %s ", (int)(list[1] - (unsigned char *)plain), *list[1] == nop ? "nop" : "?");
  printf("%g\n", prefixed(-2.0 * argc));
}
