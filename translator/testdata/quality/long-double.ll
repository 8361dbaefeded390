; A long double stays in a register through a loop.
; want: fadd %st.*fmul %st
; unwanted: fstpt

define x86_fp80 @f(x86_fp80 %x, i32 %n) {
  br label %loop
loop:
  %i = phi i32 [0, %0], [%next, %loop]
  %sum = phi x86_fp80 [%x, %0], [%product, %loop]
  %added = fadd x86_fp80 %sum, %x
  %product = fmul x86_fp80 %added, %x
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret x86_fp80 %product
}
