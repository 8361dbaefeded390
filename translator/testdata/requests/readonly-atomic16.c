// A load must not write, where the processor has a way that doesn't.
// targets: x8664 aarch64
// flags on x8664: -march=x86-64-v3
// flags on aarch64: -march=armv8.4-a
// want on x8664: mov(aps|dqa) \(
// want on aarch64: ldp x0, x1, \[x4\] dmb
// prints: ^42$
int printf(const char *, ...);
static const __int128 k __attribute__((aligned(16))) = 42;
__attribute__((noinline)) long get(const __int128 *p) { return __atomic_load_n(p, __ATOMIC_SEQ_CST); }
const __int128 *volatile q = &k;
int main(void) { printf("%ld\n", get(q)); }
