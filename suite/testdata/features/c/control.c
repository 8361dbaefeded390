// Labels, nested functions, cleanups, long jumps and ifuncs.
#include "../check.h"
#include <setjmp.h>
#include <stdarg.h>

static int by_differences(const char *code) {
  static const int offsets[] = {&&add - &&add, &&twice - &&add, &&show - &&add, &&stop - &&add};
  int sum = OPAQUE(0);
  char text[16];
  goto *(&&add + offsets[(int)*code++]);
add:
  sum += 3;
  goto *(&&add + offsets[(int)*code++]);
twice:
  sum *= 2;
  goto *(&&add + offsets[(int)*code++]);
show:
  sum += snprintf(text, sizeof text, "%d", sum);
  goto *(&&add + offsets[(int)*code++]);
stop:
  return sum;
}

int by_writable_differences(int i) {
  static int offsets[] = {&&one - &&none, &&two - &&none, 0};
  static void *base = &&none;
  offsets[2] = offsets[i];
  goto *(base + offsets[2]);
none:
  return OPAQUE(0);
one:
  return OPAQUE(1);
two:
  return OPAQUE(2) + atoi("0");
}

int by_addresses(int i) {
  static void *const labels[] = {&&first, &&second};
  goto *labels[i];
first:
  return 10;
second:
  return 20;
}

int by_switch(int i) {
  switch (i) {
  case 0: return atoi("5");
  case 1: return by_addresses(0);
  case 2: return by_addresses(1) + 1;
  case 3: return by_writable_differences(0);
  case 4: return by_writable_differences(1) * 7;
  case 5: abort();
  }
  return -1;
}

static int apply(int (*f)(int), int x) { return f(x); }

int with_nested(int bias) {
#ifdef __clang__
  return apply(abs, -2) + bias;
#else
  int biased(int x) { return apply(abs, x) + bias; }
  return biased(-2);
#endif
}

static int cleaned;
static void clean(int *p) { cleaned += *p; }
static jmp_buf escape;
static void leave(int code) { longjmp(escape, code); }

static int sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = 0;
  while (count--) total += va_arg(list, double);
  va_end(list);
  return total;
}

static void *own_address(void) { return (void *)own_address; }

#ifndef NO_IFUNCS
static int chosen(void) { return 41; }
static void *choose(void) { return chosen; }
static int indirect(void) __attribute__((ifunc("choose")));
static void *choose_public(void) { return chosen; }
int public_indirect(void) __attribute__((ifunc("choose_public")));
int call_indirect(void) { return indirect() + 1; }
void *indirect_address(void) { return indirect; }
int is_indirect(void *p) { return p == indirect; }

__attribute__((target_clones("default", "sse4.2"))) int cloned(int x) {
  static int total;
  return total += x;
}
int call_cloned(void) { return cloned(2); }
#endif

void check_control(void) {
  CHECK(by_differences(OPAQUE((const char *)"\0\1\2\0\3")) == 10);
  const int results[] = {5, 10, 21, 1, 14};
  for (int i = 0; i < 5; i++) CHECK(by_switch(OPAQUE(i)) == results[i]);
  CHECK(with_nested(5) == 7);
  {
    __attribute__((cleanup(clean))) int guarded = 4;
    CHECK(cleaned == 0);
  }
  CHECK(cleaned == 4);
  if (!setjmp(escape)) leave(1);
  CHECK(sum(2, 1.5, 2.5) == 4);
  CHECK(own_address() == (void *)own_address);
#ifndef NO_IFUNCS
  CHECK(call_indirect() == 42 && indirect() == 41 && public_indirect() == 41);
  CHECK(is_indirect(indirect_address()));
  CHECK(cloned(1) == 1 && call_cloned() == 3);
#endif
}
