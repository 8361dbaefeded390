// Tables that point into a function go with it.
#include "../check.h"

KEEP static int interpret(const char *program) {
  static const void *const labels[] = {&&add, &&twice, &&end};
  int n = 0;
  RAN();
  goto *labels[*program++ - '0'];
add: n++; goto *labels[*program++ - '0'];
twice: n *= 2; goto *labels[*program++ - '0'];
end: return n;
}

KEEP int writable_labels(int i) {
  static void *labels[] = {&&one, &&two};
  void *first = labels[0];
  RAN();
  labels[0] = labels[1], labels[1] = first;
  goto *labels[i];
one: return OPAQUE(1);
two: return OPAQUE(2);
}

// The optimiser lets main refer to the table directly, so the two functions form a group.
static void *volatile *published;
KEEP static int publisher(int i) {
  static void *volatile labels[] = {&&one, &&two};
  RAN();
  published = labels;
  goto *labels[i];
one: return OPAQUE(1);
two: return OPAQUE(2);
}

KEEP int jump_tables(int i, int j) {
  RAN();
  switch (i) {
  case 0: j += OPAQUE(1); break;
  case 1: j *= OPAQUE(2); break;
  case 2: j -= OPAQUE(3); break;
  case 3: j ^= OPAQUE(4); break;
  case 4: j |= OPAQUE(5); break;
  }
  switch (j) {
  case 0: return OPAQUE(10) + i;
  case 1: return OPAQUE(11) * i;
  case 2: return OPAQUE(12) - i;
  case 3: return OPAQUE(13) ^ i;
  case 4: return OPAQUE(14) | i;
  }
  return -1;
}

KEEP const char *lookup_table(int i) {
  RAN();
  switch (i) {
  case 0: return "zero";
  case 1: return "one";
  case 2: return "two";
  case 3: return "three";
  }
  return "many";
}

KEEP double constant_pool(double x) { RAN(); return x * 1.25 + 0.125; }

// These two share a section, where the assembler resolves the call.
KEEP __attribute__((section(".text.together"))) static int callee(void) { RAN(); return OPAQUE(5); }
KEEP __attribute__((section(".text.together"))) int caller(void) { RAN(); return callee() + 1; }

int main(void) {
  RAN();
  CHECK(interpret(OPAQUE(&"00112"[0])) == 8);
  CHECK(writable_labels(OPAQUE(0)) == 2 && writable_labels(OPAQUE(0)) == 1);
  CHECK(publisher(OPAQUE(1)) == 2 && published[0] != published[1]);
  CHECK(jump_tables(OPAQUE(1), OPAQUE(2)) == 15 && jump_tables(OPAQUE(0), OPAQUE(-1)) == 10);
  CHECK(lookup_table(OPAQUE(3))[1] == 'h' && constant_pool(OPAQUE(2.0)) == 2.625);
  CHECK(caller() == 6);
}
