; passes: indvars,adce

; want: sext i64 %2
; want: phi i64
; want: mul i64
; not: phi i32
define void @column(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = mul nsw i32 %i, %n
  %element = getelementptr i32, ptr %p, i32 %index
  store i32 %i, ptr %element
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: phi i32
; want: sext
define void @may_wrap(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i32, ptr %p, i32 %i
  store i32 0, ptr %element
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
