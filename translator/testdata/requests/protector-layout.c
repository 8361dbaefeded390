// An overflow of an array, even by one byte, must reach the canary, and no other variable.
// flags: -fstack-protector-strong
// prints: ^auth=0 q=0 small=1 smashed$
int printf(const char *, ...);
void exit(int);
void __stack_chk_fail(void) { printf("smashed"), exit(0); }
void __stack_chk_fail_local(void) { __stack_chk_fail(); }
__attribute__((noinline)) void fill(char *p, int n) {
  for (int i = 0; i < n; i++) ((volatile char *)p)[i] = 65;
}
__attribute__((noinline)) int f(int n) {
  volatile int auth = 0;
  volatile char small[2] = {1};
  struct { _Alignas(__BIGGEST_ALIGNMENT__) char bytes[16]; } b;
  int *volatile q = 0;
  fill(b.bytes, n);
  printf("auth=%x q=%d small=%d ", auth, q != 0, small[0]);
  return auth;
}
int main(int argc, char **argv) {
  f(16 + argc);
  printf("survived");
}
