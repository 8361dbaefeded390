#include "../check.h"

void check_control(void), check_data(void);
int kept(void), call_overridden(void), strong_alias(void), weak_alias(void), call_target(void), versioned(void);
int wrapped(void), __real_wrapped(void), wrapped_in_file(void), protected(void);
void *alias_address(void);
__attribute__((weak)) int absent(void);

int overridden(void) { return 10; }
int weak_datum = 20;
int __wrap_wrapped(void) { return __real_wrapped() + 100; }

int stage;
__attribute__((constructor(101))) static void first(void) { CHECK(stage++ == 0); }
__attribute__((constructor)) static void third(void) { CHECK(stage++ == 2); }
__attribute__((destructor(101))) static void last(void) { printf("%d\n", stage); }

int main(void) {
  CHECK(stage++ == 3);
  check_control();
  check_data();
  CHECK(call_overridden() == 30 && kept() == 2 && !absent);
  CHECK(strong_alias() == 1 && weak_alias() == 2 && call_target() == 3 && alias_address() == strong_alias);
  CHECK(versioned() == 2 && protected() == 7);
  CHECK(wrapped() == 101);
  printf("%d\n", wrapped_in_file()); // which depends on the linker
}
