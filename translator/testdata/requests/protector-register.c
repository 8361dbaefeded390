// targets: x8664 x8632 aarch64
// flags: -fstack-protector-all -mstack-protector-guard-offset=1234
// flags on x8664: -mstack-protector-guard-reg=gs
// flags on x8632: -mstack-protector-guard-reg=fs
// flags on aarch64: -mstack-protector-guard=sysreg -mstack-protector-guard-reg=sp_el0 -mstack-protector-guard-offset=120
// want on x8664: (\.byte 0x65 movq 1234\(%r\w+\).*){2}
// want on x8632: (\.byte 0x64 movl 1234\(%e\w+\).*){2}
// want on aarch64: (mrs x\d+, sp_el0 ldr x\d+, \[x\d+, #120\].*){2}
// unwanted: __stack_chk_guard|%fs:40
void f(void) {}
