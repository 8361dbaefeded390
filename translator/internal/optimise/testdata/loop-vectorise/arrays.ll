; passes: loop-vectorise

; The store may be up to 31 bytes ahead of the load. The loop itself stays.
; want: icmp uge i1 %\d+, 31
; want: load <8 x i32>
; want: load i32
define void @copies(ptr %to, ptr %from, i64 %n) {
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
  ret void
}

; not: <\d
define float @order_matters(ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %p = getelementptr float, ptr %from, i64 %i
  %v = load float, ptr %p
  %more = fadd float %sum, %v
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret float %more
}

; not: <\d
define void @is_volatile(ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr i32, ptr %to, i64 %i
  store volatile i32 1, ptr %q
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; not: <\d
define void @has_gaps(ptr %to, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %q = getelementptr i64, ptr %to, i64 %i
  store i32 1, ptr %q
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
