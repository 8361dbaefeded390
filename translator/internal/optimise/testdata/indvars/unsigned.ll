; passes: indvars,adce

; want: phi i64
; not: phi i32
define void @below(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = zext i32 %i to i64
  %element = getelementptr i32, ptr %p, i64 %index
  store i32 0, ptr %element
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: phi i32
define void @may_start_at_the_top(ptr %p, i32 %n, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %index = zext i32 %i to i64
  %element = getelementptr i32, ptr %p, i64 %index
  store i32 0, ptr %element
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: phi i32
define void @may_never_end(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = zext i32 %i to i64
  %element = getelementptr i32, ptr %p, i64 %index
  store i32 0, ptr %element
  %next = add i32 %i, 1
  %again = icmp ule i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: urem
define void @natural(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %digit = srem i32 %i, 10
  store volatile i32 %digit, ptr %p
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: srem
define void @starts_negative(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ -1, %entry ], [ %next, %loop ]
  %digit = srem i32 %i, 10
  store volatile i32 %digit, ptr %p
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
