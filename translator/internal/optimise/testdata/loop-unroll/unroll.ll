; passes: loop-unroll,adce
declare void @use(i32)

; want: call @use, 0\n  call @use, 2\n  call @use, 4\n  ret 6
define i32 @three_times() {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, 5
  br i1 %more, label %body, label %end
body:
  call void @use(i32 %i)
  %next = add i32 %i, 2
  br label %test
end:
  ret i32 %i
}

; want: ret 2
; not: slot
define i64 @frees_an_array() {
entry:
  %array = alloca [4 x i64]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i64, ptr %array, i64 %i
  store i64 %i, ptr %p
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 4
  br i1 %done, label %end, label %loop
end:
  %third = getelementptr i64, ptr %array, i64 2
  %v = load i64, ptr %third
  ret i64 %v
}

; The counter wraps, and never meets the limit.
; want: phi i8
define void @endless() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 0)
  %next = add i8 %i, 128
  %done = icmp eq i8 %next, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}

; want: phi i32
define void @too_long() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 1000
  br i1 %done, label %end, label %loop
end:
  ret void
}
