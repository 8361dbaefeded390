// Calls the function that its argument names. Each starts with an instruction that is hard to replace.
#include <string.h>

#define KEEP __attribute__((noinline))

extern __thread int per_thread;
extern int shared;
void call_other_twin(void);

KEEP void one_byte(void) { __asm__ volatile(""); }
KEEP static void twin(void) { __asm__ volatile("nop"); }
KEEP int reads_tls(void) { return per_thread; }
KEEP int *reads_got(void) { return &shared; }
KEEP void jumps_through_got(void) { call_other_twin(); }

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*volatile call)(void);
  } table[] = {
      {"one_byte", one_byte},
      {"shapes.c:twin", twin},
      {"reads_tls", (void (*)(void))reads_tls},
      {"reads_got", (void (*)(void))reads_got},
      {"jumps_through_got", jumps_through_got},
  };
  for (unsigned i = 0; i < sizeof table / sizeof *table; i++)
    if (!strcmp(table[i].name, argv[argc - 1])) {
      table[i].call();
      return 0;
    }
  return 1;
}
