// Stops under gdb below frames of every shape.
#define NOINLINE __attribute__((noinline))

static volatile int one = 1;
static void *volatile escaped;

int through_peer(int (*)(int), int);

NOINLINE int leaf(int n) { return n * one; }

NOINLINE static int large_frame(int n) {
  char room[100000];
  escaped = room;
  return leaf(n) + one;
}

NOINLINE int stack_arguments(int a, int b, int c, int d, int e, int f, int g, int h) {
  return through_peer(large_frame, a + h) + b + c + d + e + f + g;
}

NOINLINE int realigned(int n) {
  _Alignas(256) char room[10];
  escaped = room;
  return stack_arguments(n, one, one, one, one, one, one, one) + one;
}

NOINLINE int variable_frame(int n) {
  _Alignas(64) char fixed[10], room[n * 100];
  escaped = fixed, escaped = room;
  return realigned(n) + one;
}

NOINLINE int recursive(int n) { return (n ? recursive(n - 1) : variable_frame(one)) * 3 / one; }

int main(void) { return recursive(2 * one) == 0; }
