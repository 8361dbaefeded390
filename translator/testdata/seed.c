// A seed for damaged input, with what clang's bitcode has and llvm-as's lacks.
struct s {
  int a;
  long double b;
};

int g(struct s, ...);

static const char *names[] = {"a", "bc"};

int f(int n) {
  struct s v = {n, 2};
  int t[n];
  while (n--)
    if (__builtin_expect(n != 9, 1))
      t[n] = g(v, names[n & 1], n * 1.5);
  return t[0];
}
