; passes: each
declare void @show(i32)

; want: icmp
define i1 @frozen_sum(i32 %x) {
  %next = add nsw i32 %x, 1
  %frozen = freeze i32 %next
  %r = icmp sgt i32 %frozen, %x
  ret i1 %r
}

; The first sum is the same, but its promise does not hold for the second.
; want: icmp
define i1 @one_may_wrap(i32 %x) {
  %promised = add nsw i32 %x, 1
  call void @show(i32 %promised)
  %next = add i32 %x, 1
  %r = icmp sgt i32 %next, %x
  ret i1 %r
}

; want: br %
; want: udiv
define i32 @guarded(i32 %x, i32 %y) {
entry:
  %safe = icmp ne i32 %y, 0
  br i1 %safe, label %divide, label %end
divide:
  %q = udiv i32 %x, %y
  br label %end
end:
  %v = phi i32 [ 0, %entry ], [ %q, %divide ]
  ret i32 %v
}

; The quotient is poison just where the remainder is of interest.
; want: srem
define i32 @inexact(i32 %x, i32 %y, ptr %p) {
  %q = sdiv exact i32 %x, %y
  store i32 %q, ptr %p
  %r = srem i32 %x, %y
  ret i32 %r
}

; want: sdiv
define void @may_turn_negative(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %third = sdiv i32 %i, 3
  call void @show(i32 %third)
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
