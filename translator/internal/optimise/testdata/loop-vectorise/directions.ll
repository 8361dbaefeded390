; passes: loop-vectorise

; want: offset i64 %\d+, scale 1, -28
; want: load <8 x i32>
define void @backwards(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %from, i64 %i
  %v = load i32, ptr %p
  %q = getelementptr i32, ptr %to, i64 %i
  store i32 %v, ptr %q
  %next = sub i64 %i, 1
  %again = icmp sgt i64 %next, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}

; not: <\d
define void @reverses(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %mirrored = sub i64 %n, %i
  %p = getelementptr i32, ptr %from, i64 %mirrored
  %v = load i32, ptr %p
  %q = getelementptr i32, ptr %to, i64 %i
  store i32 %v, ptr %q
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; Either loop may be the last.
; want: load <8 x i32>
; want: phi i64 .*\n( +br b\d+\nb\d+:\n)? +ret
define i64 @counts(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %from, i64 %i
  %v = load i32, ptr %p
  %q = getelementptr i32, ptr %to, i64 %i
  store i32 %v, ptr %q
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret i64 %next
}
