// Variable-length arrays, over-aligned locals, and the frame's own addresses.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

static volatile int one = 1;
static void *volatile escaped;

NOINLINE static int misalignment(void *p, int align) {
  escaped = p;
  return (uintptr_t)escaped % align;
}

NOINLINE long many(long a, long b, long c, long d, long e, long f, long g, long h, long double i) {
  _Alignas(16) char probe[16];
  return a + b + c + d + e + f + g * 3 + h * 5 + i + misalignment(probe, 16);
}

// Without the stack being given back each time round, this needs 400 MB.
NOINLINE static long loop(int n) {
  long sum = 0;
  for (int i = 0; i < 20000; i++) {
    char row[n + i % 7];
    row[0] = i, row[sizeof row - 1] = 3;
    misalignment(row, 1);
    sum += row[0] + many(1, 2, 3, 4, 5, 6, 7, 8, 9) + row[sizeof row - 1];
  }
  return sum;
}

NOINLINE long realigned(int n, long b, long c, long d, long e, long f, long g, long h) {
  _Alignas(64) char first[65];
  _Alignas(4096) char page[10];
  _Alignas(32) int grid[n][n + 1];
  char *dynamic = __builtin_alloca_with_align(n * 3, 256 * 8);
  memset(first, 1, sizeof first), memset(page, 2, sizeof page), memset(grid, 3, sizeof grid), memset(dynamic, 4, n * 3);
  printf("%d %d %d %d\n", misalignment(first, 64), misalignment(page, 4096), misalignment(grid, 32), misalignment(dynamic, 256));
  long below = n > 1 ? realigned(n - 1, c, d, e, f, g, h, b) : 0;
  return below + many(b, c, d, e, f, g, h, n, 1) + first[64] + page[9] + grid[n - 1][n] % 100 + dynamic[n * 3 - 1];
}

NOINLINE static int chain(int n) {
  struct node { struct node *next; int value; } *head = 0;
  for (int i = 0; i < n; i++) {
    struct node *node = __builtin_alloca(sizeof *node + i);
    *node = (struct node){head, i + misalignment(node, __BIGGEST_ALIGNMENT__)};
    head = node;
  }
  int sum = 0;
  for (; head; head = head->next)
    sum = sum * 3 % 1001 + head->value;
  return sum;
}

NOINLINE static int large(void) {
  volatile char room[300000];
  room[0] = 1, room[sizeof room - 1] = 2;
  return many(0, 0, 0, 0, 0, 0, 0, 0, 0) + room[0] + room[sizeof room - 1];
}

NOINLINE static int knows_its_frame(void *callers) {
#ifdef __mips__
  // llc keeps no chain of frames there.
  return __builtin_frame_address(0) < callers && __builtin_return_address(0) != 0;
#elif __arm__
  // In a leaf, llc leaves the return address out of the record.
  return __builtin_frame_address(1) == callers && __builtin_return_address(0) != 0;
#else
  void **frame = __builtin_frame_address(0);
  return frame[1] == __builtin_return_address(0) && __builtin_frame_address(1) == callers;
#endif
}

int main(void) {
  printf("%ld\n", loop(20000 * one));
  printf("%ld\n", realigned(5 * one, 2, 3, 4, 5, 6, 7, 8));
  printf("%d %d %d\n", chain(50 * one), large(), knows_its_frame(__builtin_frame_address(0)));
}
