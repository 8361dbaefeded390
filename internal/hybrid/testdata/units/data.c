#include <stdio.h>
static volatile int local = X;
int global = X, started;
_Alignas(X == 1 ? 1 : 4096) char aligned[3] = {1}, common[3] __attribute__((common));
void start(void) { started++; }
__attribute__((used, aligned(8), section(".init_array"))) static void (*const starts[])(void) = {[0 ... X - 1] = start};
int main(void) {
	char *volatile p = aligned, *volatile q = common;
	printf("%d %d %d %d", local, global, started, (int)(((size_t)p | (size_t)q) % 4096));
}
