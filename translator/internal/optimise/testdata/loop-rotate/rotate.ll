; passes: loop-rotate,simplifycfg
declare i32 @setjmp(ptr) returns_twice

; want: icmp slt i1 0, %
; want: store
; want: icmp slt
; want: ret %
; not: slot
define i32 @while(i32 %n, ptr %p) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  br label %test
end:
  ret i32 %i
}

; not: (?s)@setjmp.*@setjmp
define void @returns_twice(ptr %p) {
entry:
  br label %test
test:
  %v = call i32 @setjmp(ptr %p)
  %more = icmp ne i32 %v, 0
  br i1 %more, label %body, label %end
body:
  store i32 0, ptr %p
  br label %test
end:
  ret void
}
