// targets: x8664
// flags: -fstack-protector-all -fno-pic -mcmodel=kernel -mno-red-zone -mstack-protector-guard-symbol=secret
// want: leaq secret\(%rip\), %r\w+ \.byte 0x65 movq \(%r\w+\)
// want: count\(%rip\)
// unwanted: GOTPCREL|-\d+\(%rsp\)
extern int count;
int f(void) {
  volatile int local = count;
  return local;
}
