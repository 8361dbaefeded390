// A calculator for integer expressions: prints the value of each argument, or of some samples.
#include <stdio.h>
#include <stdlib.h>

#include "calc.h"

// Small functions would otherwise be inlined, and leave little to search.
#define SEPARATE __attribute__((noinline))

static const char *next;
static long sum(void);

SEPARATE static int accept(char token) {
  while (*next == ' ') next++;
  if (*next != token) return 0;
  next++;
  return 1;
}

SEPARATE static void fail(const char *expected) {
  fprintf(stderr, "expected %s at '%s'\n", expected, next);
  exit(1);
}

SEPARATE static long number(void) {
  char *end;
  long value = strtol(next, &end, 10);
  if (end == next) fail("a number");
  next = end;
  return value;
}

SEPARATE static long atom(void) {
  if (accept('f')) return fibonacci(atom());
  if (accept('p')) return nth_prime(atom());
  if (!accept('(')) return number();
  long value = sum();
  if (accept(',')) value = gcd(value, sum());
  if (!accept(')')) fail("')'");
  return value;
}

SEPARATE static long factor(void) {
  long value = atom();
  if (accept('!')) value = factorial(value);
  return accept('^') ? power(value, factor()) : value;
}

SEPARATE static long product(void) {
  long value = factor();
  while (accept('*')) value *= factor();
  return value;
}

SEPARATE static long sum(void) {
  long value = product();
  for (;;) {
    if (accept('+'))
      value += product();
    else if (accept('-'))
      value -= product();
    else
      return value;
  }
}

SEPARATE static void show(const char *expression) {
  next = expression;
  long value = sum();
  if (*next) fail("an operator");
  printf("%s = %ld\n", expression, value);
}

int main(int argc, char **argv) {
  static const char *const samples[] = {"2 * (3 + 4)", "2^20 - 5!", "f30", "p100", "(1071, 462)"};
  for (int i = 1; i < argc; i++) show(argv[i]);
  if (argc == 1)
    for (unsigned i = 0; i < sizeof samples / sizeof *samples; i++) show(samples[i]);
  return 0;
}
