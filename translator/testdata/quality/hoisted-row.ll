; A row's address leaves the loop.
; want: imul. \$77.*: .*movb \$5
; unwanted: imul. \$77[^:]*movb \$5

define void @f(ptr %p, i32 %row) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %at = getelementptr [77 x i8], ptr %p, i32 %row, i32 %i
  store i8 5, ptr %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 77
  br i1 %more, label %loop, label %done
done:
  ret void
}
