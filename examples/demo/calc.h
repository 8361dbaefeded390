long factorial(long n);
long fibonacci(long n);
long gcd(long a, long b);
long nth_prime(long n);
long power(long base, long exponent);
