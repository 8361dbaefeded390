// Thread-local data in every model, in the program and in a shared library.
#include "models.h"
#include <errno.h>
#include <pthread.h>
#include <stdio.h>

__thread int program_shared = 7;
MODEL("local-exec") long long local_exec = -1;
MODEL("initial-exec") char initial_exec;
MODEL("global-dynamic") double general = 0.5;
static MODEL("local-dynamic") struct { char tag; int table[100]; const char *name; } record = {1, {2, 3}, "record"};
extern __thread int renamed __attribute__((alias("program_shared")));

long objects_step(int n);
int objects_destroyed(void);

static void *work(void *argument) {
  long id = (long)argument, sum = 0;
  errno = id;
  for (int i = 0; i < 1000; i++) {
    program_shared += id, local_exec *= 1 - 2 * (i & 1), initial_exec ^= i, general += id;
    record.table[i % 100] += i;
    library_general++, library_initial[2] += id;
    sum += library_step(i + id) + local_exec + initial_exec + (long)general + record.table[99] + record.name[i % 6];
    sum = (sum + objects_step(id)) % 1000003;
  }
  return (void *)(sum * 4 + (library_address() == &library_general) * 2 + (*(volatile int *)&renamed == program_shared));
}

int main(void) {
  pthread_t threads[4];
  for (long i = 0; i < 4; i++)
    pthread_create(&threads[i], 0, work, (void *)i);
  for (int i = 0; i < 4; i++) {
    void *result;
    pthread_join(threads[i], &result);
    printf("%ld\n", (long)result);
  }
  printf("%d %lld %d %g %d\n", program_shared, local_exec, library_general, general, objects_destroyed());
}
