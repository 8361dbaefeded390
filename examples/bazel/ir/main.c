unsigned gcd(unsigned a, unsigned b);

int main(void) { return gcd(1071, 462) != 21; }
