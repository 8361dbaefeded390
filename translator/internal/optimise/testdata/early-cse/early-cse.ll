; passes: early-cse
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @counts(i32)

; want: ret 0
define i32 @commuted(i32 %a, i32 %b, ptr %p) {
  %x = mul i32 %a, %b
  store i32 %x, ptr %p
  %y = mul i32 %b, %a
  %back = load i32, ptr %p
  %r = sub i32 %back, %y
  ret i32 %r
}

; want: call i32 @counts
; want: call i32 @counts
; not: @pure
define i32 @calls(i32 %a) {
  %x = call i32 @pure(i32 %a)
  %y = call i32 @pure(i32 %a)
  %zero = sub i32 %x, %y
  %first = call i32 @counts(i32 %zero)
  %second = call i32 @counts(i32 %zero)
  ret i32 %second
}

; Neither dominates the other.
; want: udiv
; want: udiv
define i32 @siblings(i1 %c, i32 %a, i32 %b) {
  br i1 %c, label %then, label %else
then:
  %x = udiv i32 %a, %b
  ret i32 %x
else:
  %y = udiv i32 %a, %b
  ret i32 %y
}
