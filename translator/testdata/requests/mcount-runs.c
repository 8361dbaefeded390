// The hook has a convention of its own there, and pops two words.
// targets: mips32
// flags: -pg -fno-plt
// prints: ^10$
int printf(const char *, ...);
__attribute__((noinline)) int sum(int a, int b, int c, int d, int onStack) { return a + b + c + d + onStack; }
int main(int argc, char **argv) { printf("%d\n", sum(argc, 2, 3, 4, argc - 1)); }
