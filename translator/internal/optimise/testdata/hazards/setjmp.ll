; passes: each
declare i32 @setjmp(ptr) returns_twice
declare void @may_jump()
declare void @show(i32)
@buffer = external global [200 x i8]
@progress = global i32 0

; want: store 1, @progress
; want: call @may_jump
; want: store 2, @progress
; want: load i32 @progress
define i32 @catches() {
  store i32 0, ptr @progress
  %jumped = call i32 @setjmp(ptr @buffer)
  %first = icmp eq i32 %jumped, 0
  br i1 %first, label %try, label %join
try:
  store i32 1, ptr @progress
  call void @may_jump()
  store i32 2, ptr @progress
  br label %join
join:
  %v = load i32, ptr @progress
  ret i32 %v
}

; want: @catches
define i32 @keeps_the_call() {
  %v = call i32 @catches()
  ret i32 %v
}

; not: (?s)@setjmp.*@setjmp
define void @repeats() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %jumped = call i32 @setjmp(ptr @buffer)
  call void @show(i32 %jumped)
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, 2
  br i1 %again, label %loop, label %end
end:
  ret void
}

; Each call has a frame of its own to jump back to.
; want: call @recurses
define void @recurses(i1 %done) {
  %jumped = call i32 @setjmp(ptr @buffer)
  br i1 %done, label %end, label %again
again:
  call void @recurses(i1 true)
  ret void
end:
  ret void
}
