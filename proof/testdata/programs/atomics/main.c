// Contended atomics: a missing lock prefix or fence loses updates.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, ROUNDS = 20000 };

static _Atomic unsigned char bytes[2];
static _Atomic unsigned short half;
static _Atomic unsigned word, bits, ticket_sum, tickets;
static _Atomic long long wide;
static _Atomic double real;
static _Atomic struct pair { long a, b; } pair;
static int maximum, swapped, guarded;
static atomic_flag lock = ATOMIC_FLAG_INIT;

static void *work(void *argument) {
  int id = (long)argument;
  for (int i = 0; i < ROUNDS; i++) {
    bytes[id & 1] += 3;
    atomic_fetch_sub_explicit(&half, 5, memory_order_relaxed);
    word ^= i * 2654435761u + id * i;
    ticket_sum += tickets++;
    wide += 0x100000001;
    real += 0.5;
    if (atomic_fetch_or(&bits, 1 << id) >> id & 1 || !(atomic_fetch_and(&bits, ~(1 << id)) >> id & 1))
      puts("a bit was lost");
    __atomic_fetch_max(&maximum, i * id, __ATOMIC_RELAXED);
    for (int seen = 0; !__atomic_compare_exchange_n(&swapped, &seen, seen + 1, 1, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);)
      ;
    struct pair old = pair;
    while (!atomic_compare_exchange_weak(&pair, &old, ((struct pair){old.a + 1, old.b - 2})))
      ;
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
      sched_yield();
    guarded++;
    atomic_flag_clear_explicit(&lock, memory_order_release);
    atomic_thread_fence(memory_order_seq_cst);
  }
  return 0;
}

int main(void) {
  pthread_t threads[THREADS];
  for (long i = 0; i < THREADS; i++)
    pthread_create(&threads[i], 0, work, (void *)i);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], 0);
  struct pair last = pair;
  printf("%d %d %d %u %u %lld %g\n", bytes[0], bytes[1], half, word, ticket_sum, wide, real);
  printf("%d %d %d %ld %ld\n", maximum, swapped, guarded, last.a, last.b);
}
