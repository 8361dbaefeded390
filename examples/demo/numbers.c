#include "calc.h"

long factorial(long n) { return n < 2 ? 1 : n * factorial(n - 1); }

long fibonacci(long n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

long gcd(long a, long b) { return b ? gcd(b, a % b) : a; }

__attribute__((noinline)) static int is_prime(long n) {
  for (long divisor = 2; divisor * divisor <= n; divisor++)
    if (n % divisor == 0) return 0;
  return 1;
}

long nth_prime(long n) {
  long candidate = 1;
  while (n > 0) n -= is_prime(++candidate);
  return candidate;
}

long power(long base, long exponent) {
  unsigned long result = 1, square = base;
  for (; exponent > 0; exponent >>= 1, square *= square)
    if (exponent & 1) result *= square;
  return result;
}
