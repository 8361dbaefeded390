// flags: -finstrument-functions-after-inlining
// prints: ^\(outer\)\(inner\) 8 1$
int printf(const char *, ...);
#define PLAIN __attribute__((no_instrument_function))
__attribute__((noinline)) int inner(int n) { return 2 * n; }
__attribute__((noinline)) int outer(int n) { __attribute__((musttail)) return inner(n + 3); }
static void *volatile sites[2];
PLAIN void __cyg_profile_func_enter(void *f, void *site) {
  sites[f == inner] = site;
  printf("(%s", f == inner ? "inner" : f == outer ? "outer" : "?");
}
PLAIN void __cyg_profile_func_exit(void *f, void *site) { printf("%s", sites[f == inner] == site ? ")" : "?"); }
PLAIN int main(int argc, char **argv) {
  int result = outer(argc);
  printf(" %d %d\n", result, sites[0] == sites[1]);
}
