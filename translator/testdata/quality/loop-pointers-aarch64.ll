; An access that cannot scale the index gets a pointer, which it advances. One that can keeps the index.
; want: ldr q\d+, \[x\d+\], #16 .* str d\d+, \[x\d+, x\d+, lsl #3\]
; unwanted: add x\d+, x\d+, x\d+, lsl #3
target triple = "aarch64-linux-gnu"

define void @f(ptr %from, ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr double, ptr %from, i64 %i
  %pair = load <2 x double>, ptr %p
  %high = extractelement <2 x double> %pair, i64 1
  %q = getelementptr double, ptr %to, i64 %i
  store double %high, ptr %q
  %next = add i64 %i, 2
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
