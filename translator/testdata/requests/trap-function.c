// flags: -ftrap-function=handler -fsanitize=shift -fsanitize-trap=shift
// prints: ^handled handled$
int printf(const char *, ...);
void exit(int);
static volatile int count;
__attribute__((noinline)) int shift(int n) { return 1 << n; }
void handler(void) {
  printf("handled ");
  count++;
  if (count == 1) count = shift(count + 40);
  if (count == 2) exit(0);
}
int main(void) { __builtin_trap(); }
