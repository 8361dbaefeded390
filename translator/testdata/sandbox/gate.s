# The C library calls this in place of main, whose return is masked.
  .globl __wrap_main
__wrap_main:
  sub $4, %esp
  push 12(%esp)
  push 12(%esp)
  .balign 32
  .skip 27, 0x90
  call __real_main
  add $12, %esp
  ret
  .section .note.GNU-stack,"",@progbits
