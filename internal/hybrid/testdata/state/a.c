// Data exist once, and every function has one address.
#include "../check.h"

int other_count(void), overridden(void), other_common(void);
void *other_address(void);

int common __attribute__((common));
static int counter = 100, started;
static __thread int per_thread = 7;
__thread int shared_thread;
static const int sentinel[4] = {1, 2, 3, 4};
static const char *const literal = "one address";
static char array[40];

KEEP static int count(void) { RAN(); return ++counter; }
KEEP static int count_twice(void) { RAN(); counter++; return count(); }
KEEP static int own_static(void) { static int n; RAN(); return ++n; }
KEEP static void set_threads(void) { RAN(); per_thread += 1; shared_thread += 2; }
KEEP static const int *get_sentinel(void) { RAN(); return OPAQUE(&sentinel[0]); }
KEEP static const char *get_literal(void) { RAN(); return OPAQUE(literal + 0); }
KEEP static void store_before(long i) { RAN(); array[i - 30] = 5; }
KEEP static void *own_address(void) { RAN(); return OPAQUE(&own_address); }
KEEP void *global_address(void) { RAN(); return OPAQUE(&global_address); }
KEEP int target(void) { RAN(); return 9; }
int alias(void) __attribute__((alias("target")));
KEEP __attribute__((weak)) int overridden(void) { return 1; }
KEEP __attribute__((weak)) int weak_only(void) { RAN(); return 3; }
KEEP __attribute__((aligned(64))) void aligned(void) { RAN(); }
KEEP __attribute__((constructor)) static void start(void) { RAN(); started++; }
KEEP __attribute__((destructor)) static void stop(void) { RAN(); CHECK(--started == 0); }

static int (*volatile table[])(void) = {count, own_static, alias};

__attribute__((used, section("entries"))) static int first = 1, second = 2;
extern int __start_entries[], __stop_entries[];

KEEP static int implementation(void) { RAN(); return 4; }
static void *resolve(void) { return implementation; }
#ifdef __mips__ /* which has no ifuncs */
KEEP static int indirect(void) { return ((int (*)(void))resolve())(); }
#else
int indirect(void) __attribute__((ifunc("resolve")));
#endif

int main(void) {
  RAN();
  CHECK(started == 1);
  CHECK(count() == 101 && count_twice() == 103 && table[0]() == 104 && counter == 104);
  CHECK(other_count() == 1 && other_count() == 2);
  CHECK(own_static() == 1 && table[1]() == 2);
  set_threads();
  CHECK(per_thread == 8 && shared_thread == 2);
  CHECK(get_sentinel() == sentinel && get_literal() == literal);
  store_before(OPAQUE(31));
  CHECK(array[OPAQUE(1)] == 5);
  CHECK(own_address() == own_address && global_address() == global_address && other_address() == global_address);
  CHECK(table[0] == count && table[2] == target && OPAQUE(&alias)() == 9);
  CHECK(overridden() == 2 && weak_only() == 3 && indirect() == 4);
  CHECK((size_t)OPAQUE(&aligned) % 64 <= 1); /* A Thumb function's address is odd. */
  aligned();
  common = 6;
  CHECK(other_common() == 6);
  first += 10;
  CHECK(OPAQUE(&__stop_entries[0]) - __start_entries == 2 && __start_entries[0] + __start_entries[1] == 13);
}
