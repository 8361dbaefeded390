// Four hashes, two ciphers and a MAC, all in portable C.
#include "gen.h"
#include "tomcrypt.h"

enum { SIZE = 1 << 16 };

static void hash(const struct ltc_hash_descriptor *kind, unsigned char *text, int rounds) {
  hash_state state;
  kind->init(&state);
  while (rounds--)
    kind->process(&state, text, SIZE);
  kind->done(&state, text);
}

int main(void) {
  unsigned char *text = (unsigned char *)gen_text(SIZE);
  hash(&sha256_desc, text, 100);
  hash(&sha512_desc, text, 150);
  hash(&sha3_256_desc, text, 60);
  hash(&blake2b_512_desc, text, 300);
  symmetric_key key;
  chacha_state chacha;
  poly1305_state mac;
  rijndael_setup(text, 32, 0, &key);
  chacha_setup(&chacha, text, 32, 20);
  chacha_ivctr32(&chacha, text, 12, 0);
  poly1305_init(&mac, text, 32);
  for (int round = 0; round < 120; round++) {
    for (int at = 0; at < SIZE; at += 16)
      rijndael_ecb_encrypt(text + at, text + at, &key);
    chacha_crypt(&chacha, text, SIZE, text);
    poly1305_process(&mac, text, SIZE);
  }
  unsigned long length = 16;
  poly1305_done(&mac, text, &length);
  printf("%08x\n", fnv(text, SIZE));
  return 0;
}
