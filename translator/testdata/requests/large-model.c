// targets: x8664 aarch64
// flags: -mcmodel=large -fno-pic
// link: -no-pie
// want on x8664: count@GOTPCREL
// want on aarch64: :got:count
// prints: ^text 8$
int printf(const char *, ...);
static volatile int count = 7;
int main(void) { printf("%s %d\n", "text", ++count); }
