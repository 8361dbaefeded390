// Data that must exist once, and literals whose addresses are compared.
#include "../check.h"
#include <pthread.h>
#include <wchar.h>

static const char *const NONE = "none";
static const char *const LONG = "a string that is long enough for gcc to align it more strictly";
static const char *const TAIL = "more strictly";
static const char *const ZEROS = "in\0between";
static const char *const EMPTY = "";
static const wchar_t *const WIDE = L"wide";
static const char sentinel;
static const int *const numbers = (const int[]){1, 2, 3};

const void *literal(int i) {
  if (i == 0) return NONE;
  if (i == 1) return LONG;
  if (i == 2) return TAIL;
  if (i == 3) return ZEROS;
  if (i == 4) return EMPTY;
  if (i == 5) return WIDE;
  if (i == 6) return &sentinel;
  if (i == 7) return numbers;
  return NONE + 2;
}

void check_literals(void) {
  CHECK(literal(0) == NONE);
  CHECK(literal(1) == LONG);
  CHECK(literal(2) == TAIL);
  CHECK(literal(3) == ZEROS && !strcmp((const char *)literal(3) + 3, "between"));
  CHECK(literal(4) == EMPTY);
  CHECK(literal(5) == WIDE);
  CHECK(literal(6) == &sentinel);
  CHECK(literal(7) == numbers);
  CHECK(literal(8) == NONE + 2);
}

struct node { int value; struct node *next; };
struct node *list = &(struct node){1, &(struct node){2, 0}};
static int *const cell = &(int){5};
static void bump_cell(void) { ++*cell; list->next->value++; }
static int read_cell(void) { return *cell + list->next->value; }

static int next_even(void) { static int n; return n += 2; }
static int next_odd(void) { static int n = -1; return n += 2; }
static int two_statics(int i) {
  if (i) { static int n; return ++n; }
  static int n;
  return --n;
}

static __thread int own = 7;
__thread int shared_tls;
static int bump_tls(void) { static __thread int calls; return ++own + ++shared_tls + ++calls; }
static void *in_thread(void *unused) { return (void *)(long)bump_tls(); }

#ifndef RED_ZONES // they would lie between the entries
#define ENTRY(n) static const int entry##n __attribute__((used, retain, section("entries"))) = n
ENTRY(1);
ENTRY(2);
extern const int __start_entries[], __stop_entries[];
static int sum_entries(void) {
  int sum = 0;
  for (const int *p = __start_entries; p < __stop_entries; p++) sum += *p;
  return sum;
}
#else
static int sum_entries(void) { return 3; }
#endif

const int primes[10] = {2, 3, 5};
static const double weights[] = {0.5, 0.25};
int tentative;
int aliased = 3;
extern int other_name __attribute__((alias("aliased")));
static void set_aliased(int n) { other_name = n; }

void check_data(void) {
  check_literals();
  bump_cell();
  CHECK(read_cell() == 9);
  CHECK(next_even() == 2 && next_odd() == 1 && next_even() == 4 && next_odd() == 3);
  CHECK(two_statics(1) == 1 && two_statics(0) == -1 && two_statics(1) == 2);
  CHECK(bump_tls() == 10 && own == 8 && shared_tls == 1);
  pthread_t thread;
  void *result;
  CHECK(!pthread_create(&thread, 0, in_thread, 0) && !pthread_join(thread, &result) && (long)result == 10);
  CHECK(sum_entries() == 3);
  CHECK(primes[OPAQUE(2)] * weights[OPAQUE(1)] == 1.25 && tentative++ == 0);
  set_aliased(9);
  CHECK(*OPAQUE(&aliased) == 9);
}
