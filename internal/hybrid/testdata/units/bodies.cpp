// Each body holds the bytes "sz" and its side's digit.
#define KEEP __attribute__((noinline))
volatile int sink;
#define MARK sink = 's' | 'z' << 8 | ('0' + X) << 16

extern "C" {
#if X == 2
KEEP inline void innermost() { MARK; }
KEEP void only_bad() { MARK, innermost(); }
static void (*volatile const pointer)() = only_bad;
#endif

KEEP inline void inlined() { MARK; }

KEEP void outer() {
  MARK;
#if X == 2
  pointer();
#endif
}
}

int main() { MARK, inlined(), outer(); }
