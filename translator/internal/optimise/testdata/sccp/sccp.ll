; passes: sccp
declare i1 @more()

; want: ret 1
; not: phi|mul
define i32 @round_a_loop() {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %next, %latch ]
  %changed = icmp ne i32 %x, 1
  br i1 %changed, label %never, label %latch
never:
  %doubled = mul i32 %x, 2
  br label %latch
latch:
  %next = phi i32 [ %x, %loop ], [ %doubled, %never ]
  %again = call i1 @more()
  br i1 %again, label %loop, label %end
end:
  ret i32 %next
}

; want: phi
; want: ret %
define i32 @counter() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %end
end:
  ret i32 %next
}
