char hex_digit(unsigned nibble) { return nibble < 10 ? '0' + nibble : 'a' + nibble - 10; }
