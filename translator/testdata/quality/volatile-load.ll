; A volatile load is not folded.
; want: movl 100\(%\w+\), %
; unwanted: subl 100\(

define i32 @f(i32 %x, ptr %p) {
  %at = getelementptr i32, ptr %p, i32 25
  %y = load volatile i32, ptr %at
  %r = sub i32 %x, %y
  ret i32 %r
}
