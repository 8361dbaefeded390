; passes: adce
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @may_not_return(i32) nounwind memory(none)

; want: load i32
; want: call i32 @may_not_return
; want: load acquire
; not: @pure|udiv|i16
define void @effects(ptr %p, i32 %x) {
  %a = load volatile i32, ptr %p
  %b = load i16, ptr %p
  %c = call i32 @pure(i32 %x)
  %d = call i32 @may_not_return(i32 %x)
  %e = udiv i32 1, %x
  %f = load atomic i32, ptr %p acquire, align 4
  ret void
}

; not: phi|icmp
define void @counted_loop(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; An even step may never meet the limit.
; want: icmp ne
define void @may_not_end(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %again = icmp ne i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}

; want: icmp slt
; not: mul
define i32 @result_is_used(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %dead = phi i32 [ 1, %entry ], [ %product, %loop ]
  %product = mul i32 %dead, 3
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %next
}
