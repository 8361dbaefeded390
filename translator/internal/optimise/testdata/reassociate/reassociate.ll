; passes: reassociate,adce

; want: add i32 %2, 3
; not: sub
define i32 @cancels(i32 %a, i32 %b) {
  %x = add i32 %a, 1
  %y = add i32 %b, 2
  %sum = add i32 %x, %y
  %r = sub i32 %sum, %a
  ret i32 %r
}

; want: fadd f64 %1,
; want: fadd f64
define double @floats(double %x) {
  %y = fadd double %x, 1.0
  %r = fadd double %y, 2.0
  ret double %r
}

; want: xor i64 %1, %2
; want: offset i64 %3, %1, scale 8
define void @invariants_first(i64 %a, i64 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = xor i64 %i, %a
  %y = xor i64 %x, %b
  %index = add i64 %i, %a
  %element = getelementptr i64, ptr %p, i64 %index
  store i64 %y, ptr %element
  %next = add i64 %i, 1
  br label %loop
}
