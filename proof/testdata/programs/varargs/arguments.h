// Each file that includes this gets a sender and a receiver of its own.
#include <stdarg.h>
#include <stdio.h>

struct mixed { long whole; double real; };
struct floats { float x, y, z; };
struct big { char bytes[37]; };
struct aligned { _Alignas(32) int value; };
typedef int ints __attribute__((vector_size(16)));
typedef void receiver(const char *, ...);

static void print_list(const char *kinds, va_list list) {
  for (; *kinds; kinds++)
    switch (*kinds) {
    case 'i': printf("%d ", va_arg(list, int)); break;
    case 'd': printf("%g ", va_arg(list, double)); break;
    case 'L': printf("%Lg ", va_arg(list, long double)); break;
    case 'm': printf("%g ", va_arg(list, struct mixed).real); break;
    case 'f': printf("%g ", va_arg(list, struct floats).z); break;
    case 'b': printf("%s ", va_arg(list, struct big).bytes); break;
    case 'a': printf("%d ", va_arg(list, struct aligned).value); break;
    case 'v': printf("%d ", va_arg(list, ints)[3]); break;
    case 'c': printf("%g ", __imag__ va_arg(list, _Complex double)); break;
    }
  puts("");
}

static void receive(const char *kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  print_list(kinds, list);
  print_list(kinds, copy);
  va_end(copy);
  va_end(list);
}

static void send(receiver *to) {
  struct mixed m = {1, 2.5};
  struct floats f = {3, 4, 5};
  ints v = {6, 7, 8, 9};
  to("");
  to("iiiiiiii", 1, 2, 3, 4, 5, 6, 7, 8);
  to("dddddddddd", 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.);
  to("iLmfbavcmmmmfvid", 1, 2.L, m, f, (struct big){"big"}, (struct aligned){32}, v, 1. + 2.i, m, m, m, m, f, v, 3, 4.);
}
