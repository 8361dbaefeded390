// targets: x8664
// flags: -mcmodel=medium
// want: \.section \.lbss,"awl",@nobits
// want: small\(%rip\)
// prints: ^1 2 3 4$
int printf(const char *, ...);
volatile char first[5L << 28];
static volatile char padding[5L << 28], second[5L << 28];
static volatile char small[8];
int main(int argc, char **argv) {
  padding[argc] = first[argc] = 1, second[argc] = 2, second[sizeof second - 1] = 3, small[0] = 4;
  printf("%d %d %d %d\n", first[1], second[1], second[sizeof second - 1], small[0]);
}
