; passes: licm
declare void @may_exit() memory(none)
declare i1 @more() nounwind willreturn memory(argmem: readwrite)
@total = global i32 0

; want: load i32 %1
; want: udiv
; want: ^b1:
define void @hoisted(ptr %p, ptr noalias %out, i32 %n) {
entry:
  br label %loop
loop:
  %x = load i32, ptr %p
  %y = udiv i32 %x, %n
  store volatile i32 %y, ptr %out
  %again = call i1 @more()
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: ^b1:
; want: load i32 %1
define void @may_be_written(ptr %p, ptr %out) {
entry:
  br label %loop
loop:
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  store i32 %y, ptr %out
  %again = call i1 @more()
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: call @may_exit
; want: load i32 %1
; want: udiv
define void @may_not_run(ptr %p, ptr noalias %out, i32 %n) {
entry:
  br label %loop
loop:
  call void @may_exit()
  %x = load i32, ptr %p
  %y = udiv i32 7, %n
  %z = add i32 %x, %y
  store i32 %z, ptr %out
  br label %loop
}

; want: ^b1:
; want: load i32 @total
; want: load acquire
define void @spins(ptr %flag, ptr noalias %out) {
entry:
  br label %loop
loop:
  %x = load i32, ptr @total
  store i32 %x, ptr %out
  %ready = load atomic i8, ptr %flag acquire, align 1
  %again = icmp eq i8 %ready, 0
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: load i32 @total
; want: phi i32
; want: br %
; want: store %\d+, @total
define void @promoted(i32 %n) {
entry:
  br label %loop
loop:
  %old = load i32, ptr @total
  %new = add i32 %old, %n
  store i32 %new, ptr @total
  %again = call i1 @more()
  br i1 %again, label %loop, label %end
end:
  ret void
}

; A store where there was none could race with another thread.
; want: br %1
; want: store 1, @total
; want: call i1 @more
define void @conditional_store(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %set, label %latch
set:
  store i32 1, ptr @total
  br label %latch
latch:
  %again = call i1 @more()
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: store 1, @total
; want: call @may_exit
define void @seen_by_a_handler() {
entry:
  br label %loop
loop:
  store i32 1, ptr @total
  call void @may_exit()
  %again = call i1 @more()
  br i1 %again, label %loop, label %end
end:
  ret void
}
