long rotate(long n, long a, long b, long c, long d, long e, long f, long g, double x);

long peer_bounce(long n, long a, long b, long c, long d, long e, long f, long g, double x) {
  [[clang::musttail]] return rotate(n - 1, b, a, c, d, e, g, f, x);
}
