// A call that the builtins rule out is no error, even without optimisation.
// flags: -O0 -Wframe-larger-than=1000
// warning: (?m)^old is called, .*: use new$
// warning: (?m)^the stack frame of large has \d+ bytes, which is over the limit of 1000$
__attribute__((error("too long"))) void overflows(void);
__attribute__((warning("use new"))) void old(char *);
void guarded(int n, char *p) {
  if (__builtin_expect(!!(__builtin_constant_p(n) && n > 9), 0)) overflows();
  if (__builtin_object_size(p, 0) != (__SIZE_TYPE__)-1 && n > 9) overflows();
  old(p);
}
void large(void) {
  char buffer[2000];
  old(buffer);
}
