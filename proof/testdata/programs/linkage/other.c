#include <stdio.h>

int overridden(void) { return 10; }
int overridden_data = 11;
__attribute__((common)) int tentative[8];
int renamed(int), dispatched(int);

// The same names as statics of main.c.
static int chosen(int n) { return n * 100; }
__attribute__((used, section("entries"))) static const struct { const char *name; int (*function)(int); } entry = {"other", chosen};

__attribute__((constructor(200))) static void second(void) { puts("200"); }
__attribute__((destructor(200))) static void before_finally(void) { puts("~200"); }

__attribute__((visibility("hidden"))) int other_calls(void) { return renamed(1) + dispatched(2) + tentative[7]; }
