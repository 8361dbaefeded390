// Aliases, ifuncs, weak and common symbols, sections, constructors and initialisers with addresses.
#include <stdio.h>
#include <string.h>

int original(int n) { return n + 1; }
int renamed(int) __attribute__((alias("original")));
int weakly_renamed(int) __attribute__((weak, alias("original")));
static int private_name(int) __attribute__((alias("original")));
int table[4] = {1, 2, 3, 4};
extern int same_table[4] __attribute__((alias("table")));
int spelled(void) __asm__("spelled.oddly$");
int spelled(void) { return 8; }

static int chosen(int n) { return n * 10; }
#ifdef __mips__
// Its loader has no ifuncs.
int dispatched(int) __attribute__((alias("chosen")));
#else
static void *resolve(void) { return chosen; }
int dispatched(int) __attribute__((ifunc("resolve")));
#endif
int (*volatile dispatched_pointer)(int) = dispatched;

__attribute__((weak)) int overridden(void) { return 1; }
__attribute__((weak)) int kept(void) { return 2; }
__attribute__((weak)) int overridden_data = 1;
__attribute__((weak)) extern int absent(void), absent_data;
__attribute__((common)) int tentative[8];
int *const maybe = &absent_data;

struct entry { const char *name; int (*function)(int); };
__attribute__((used, section("entries"))) static const struct entry entry = {"main", original};
extern const struct entry __start_entries[], __stop_entries[];
__attribute__((section("own_code"), aligned(256), noinline)) int placed(void) { return 5; }
extern const char __start_own_code[], __stop_own_code[];
__attribute__((section(".bss.own"))) char zeros[100];
_Alignas(4096) char page[3] = "ab";

__attribute__((constructor(300))) static void third(void) { puts("300"); }
__attribute__((constructor)) static void last(void) { puts("default"); }
__attribute__((constructor(101))) static void first(void) { puts("101"); }
__attribute__((destructor(101))) static void finally(void) { puts("~101"); }
__attribute__((destructor)) static void at_first(void) { puts("~default"); }

extern int library_data;
int library_calls_back(void), other_calls(void);
int (*library_own_address(void))(void);
int interposed(void) { return 20; }

struct {
  char tag;
  void *self;
  int *middle, *imported;
  const char *text;
  int (*libc)(const char *);
  unsigned field : 3, rest : 17;
  long double real;
  long address;
} mixture = {1, &mixture, &table[2], &library_data + 1, &"string"[3], puts, 5, 70000, 1.25L, (long)&table[1]};

int main(void) {
  printf("%d %d %d %d %d\n", renamed(1), weakly_renamed(2), private_name(3), same_table[2], spelled());
  printf("%d\n", dispatched(4));
#if !defined __i386__ || !defined __PIE__
  // There the pointer is to a PLT entry, which needs an ebx that no indirect call promises.
  printf("%d\n", dispatched_pointer(5));
#endif
  printf("%d %d %d %d %d\n", overridden(), kept(), overridden_data, absent ? absent() : -1, maybe == 0);
  tentative[7] = 3;
  printf("%d\n", other_calls());
  int sum = 0;
  for (const struct entry *e = __start_entries; e < __stop_entries; e++)
    sum += e->function(strlen(e->name));
  const char *volatile code = (const char *)placed, *volatile data = page;
  printf("%d %d %d\n", sum, code >= __start_own_code && code < __stop_own_code, placed());
  printf("%ld %ld %d\n", (long)code % 256, (long)data % 4096, zeros[99]++);
  library_data++;
  printf("%d %d\n", library_calls_back(), library_own_address() == library_calls_back);
  mixture.libc(mixture.text);
  printf("%d %d %d %d %d %Lg %d\n", mixture.self == &mixture, *mixture.middle, mixture.imported[-1], mixture.field,
         mixture.rest, mixture.real, *(int *)mixture.address);
}
