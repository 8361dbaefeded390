; passes: sink

; want: br %1
; want: load i32
; want: mul i32
define i32 @used_on_one_path(i1 %c, ptr %p) {
  %x = load i32, ptr %p
  %y = mul i32 %x, %x
  br i1 %c, label %then, label %else
then:
  ret i32 %y
else:
  ret i32 0
}

; want: load i32
; want: store
define i32 @may_be_overwritten(i1 %c, ptr %p, ptr %q) {
  %x = load i32, ptr %p
  store i32 0, ptr %q
  br i1 %c, label %then, label %else
then:
  ret i32 %x
else:
  ret i32 0
}

; want: mul i32
; want: ^b1:
define void @not_into_a_loop(i32 %x, ptr %p) {
  %y = mul i32 %x, %x
  br label %loop
loop:
  store volatile i32 %y, ptr %p
  br label %loop
}
