// -fno-plt also holds for the call that finds a thread's variable, in a form that the linker can relax.
// targets: x8664
// flags: -fPIC -fno-plt
// want: callq \*__tls_get_addr@GOTPCREL\(%rip\)
// prints: ^42$
int printf(const char *, ...);
_Thread_local int counter = 41;
int main(int argc, char **argv) { printf("%d\n", counter += argc); }
