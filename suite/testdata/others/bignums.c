// Modular powers, products and divisions of large integers.
#include "gen.h"
#include "tommath.h"

int main(void) {
  static char digits[1 << 16];
  unsigned char *bytes = (unsigned char *)gen_text(1024);
  mp_int x, exponent, modulus, product;
  mp_init_multi(&x, &exponent, &modulus, &product, NULL);
  bytes[255] |= 1;
  mp_from_ubin(&modulus, bytes, 256);
  mp_from_ubin(&x, bytes + 256, 255);
  mp_from_ubin(&exponent, bytes + 512, 256);
  mp_set(&product, 1);
  for (int round = 0; round < 30; round++) {
    mp_exptmod(&x, &exponent, &modulus, &x);
    mp_mul(&product, &x, &product);
    mp_gcd(&x, &modulus, &exponent);
    mp_add(&exponent, &x, &exponent);
  }
  mp_to_radix(&product, digits, sizeof digits, NULL, 10);
  printf("%08x\n", fnv(digits, strlen(digits)));
  return 0;
}
