// targets: x8664 x8632
// flags: -fstack-protector-all -mstack-protector-guard=global
// prints: ^smashed$
int printf(const char *, ...);
void exit(int);
volatile unsigned long __stack_chk_guard = 7;
__attribute__((no_stack_protector)) void __stack_chk_fail(void) { printf("smashed"), exit(0); }
__attribute__((no_stack_protector)) void __stack_chk_fail_local(void) { __stack_chk_fail(); }
__attribute__((noinline)) void change(void) { __stack_chk_guard++; }
__attribute__((no_stack_protector)) int main(void) { change(), printf("survived"); }
