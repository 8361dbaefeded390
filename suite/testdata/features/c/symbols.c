// Weak symbols, aliases, versions and wrapped functions. main.c has their other halves.
#include "../check.h"

__attribute__((weak)) int overridden(void) { return 1; }
__attribute__((weak)) int kept(void) { return 2; }
__attribute__((weak)) int weak_datum = 1;
int call_overridden(void) { return overridden() + weak_datum; }

static int target(void) { static int calls; return ++calls; }
int strong_alias(void) __attribute__((alias("target")));
int weak_alias(void) __attribute__((weak, alias("target")));
int call_target(void) { return target(); }
void *alias_address(void) { return strong_alias; }

int versioned_old(void) { return 1; }
int versioned_new(void) { return 2; }
__asm__(".symver versioned_old, versioned@V1");
__asm__(".symver versioned_new, versioned@@V2");

__attribute__((weak)) int wrapped(void) { return 1; }
int wrapped_in_file(void) { return wrapped(); }

__attribute__((visibility("hidden"))) int hidden(void) { return 6; }
__attribute__((visibility("protected"))) int protected(void) { return hidden() + 1; }

extern int stage;
__attribute__((constructor(200))) static void second(void) { CHECK(stage++ == 1); }
__attribute__((destructor(200))) static void before_last(void) { CHECK(stage++ == 4); }
