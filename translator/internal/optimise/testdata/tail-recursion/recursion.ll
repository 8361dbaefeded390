; passes: tail-recursion
declare void @use(ptr)

; want: mul i32
; want: ret %
; not: call
define i32 @factorial(i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %again
again:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul i32 %rest, %n
  br label %end
end:
  %v = phi i32 [ 1, %entry ], [ %product, %again ]
  ret i32 %v
}

; want: call i32 @not_associative
define i32 @not_associative(i32 %n, i1 %done) {
  br i1 %done, label %end, label %again
again:
  %rest = call i32 @not_associative(i32 %n, i1 true)
  %v = sub i32 %n, %rest
  ret i32 %v
end:
  ret i32 0
}

; Each call has a slot of its own.
; want: call @passes_its_slot
define void @passes_its_slot(ptr %outer, i1 %done) {
  %slot = alloca i32
  br i1 %done, label %end, label %again
again:
  call void @passes_its_slot(ptr %slot, i1 true)
  ret void
end:
  call void @use(ptr %outer)
  ret void
}
