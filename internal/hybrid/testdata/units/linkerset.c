#include <stdio.h>
#define ENTRY __attribute__((used, section("entries"))) static volatile int
#if X == 1
ENTRY a = 1, b = 2;
#else
ENTRY b = 2, a = 1;
#endif
extern int __start_entries[], __stop_entries[];
__attribute__((noinline)) void bump(void) { a += 10 * X; }
int main(void) {
	int sum = 0;
	bump();
	for (int *entry = __start_entries; entry < __stop_entries; entry++) sum += *entry;
	printf("%d", sum);
}
