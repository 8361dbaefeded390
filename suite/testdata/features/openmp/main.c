// Outlined regions, and critical sections that different functions enter.
#include "../check.h"
#include <sched.h>

static int total, named_total;
static int mine;
#pragma omp threadprivate(mine)

// add gives the other thread time to enter, if the lock does not keep it out.
static void add(volatile int *sum, int n) {
  int before = *sum;
  sched_yield();
  *sum = before + n;
}

static void add_one(void) {
#pragma omp critical
  add(&total, 1);
#pragma omp critical(named)
  add(&named_total, 1);
}

static void add_two(void) {
#pragma omp critical
  add(&total, 2);
#pragma omp critical(named)
  add(&named_total, 2);
}

static void contend(int rounds) {
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < 2 * rounds; i++) i < rounds ? add_one() : add_two();
}

static long weighted(int count, short weight, double bias) {
  long sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2) schedule(dynamic)
  for (int i = 0; i < count; i++) sum += i * weight + bias;
  return sum;
}

static int fibonacci(int n) {
  int a, b;
  if (n < 2) return n;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
#pragma omp task shared(b)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

static int count_mine(void) { return ++mine; }

int main(void) {
  contend(10);
  CHECK(total == 30 && named_total == 30);
  CHECK(weighted(10, 2, 1) == 100);
#pragma omp parallel num_threads(2)
  {
    CHECK(count_mine() == 1 && mine == 1);
#pragma omp single
    CHECK(fibonacci(6) == 8);
  }
}
