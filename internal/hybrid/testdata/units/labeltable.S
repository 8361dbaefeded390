.section .text.main,"ax"
.globl main
.type main,@function
main: jmp *table(%rip)
.fill X, 1, 0xcc
.Lend: xor %eax, %eax
ret
.section .data.table,"aw"
.globl table
table: .quad .Lend
.section .note.GNU-stack
