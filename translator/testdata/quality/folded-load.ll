; A load is folded.
; want: subl 100\(%\w+\), %
; unwanted: movl 100\(

define i32 @f(i32 %x, ptr %p) {
  %at = getelementptr i32, ptr %p, i32 25
  %y = load i32, ptr %at
  %r = sub i32 %x, %y
  ret i32 %r
}
