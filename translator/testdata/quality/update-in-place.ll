; Memory is updated in place.
; want: addw \$5, \(%\w+\)
; unwanted: movz?w

define void @f(ptr %p) {
  %x = load i16, ptr %p
  %r = add i16 %x, 5
  store i16 %r, ptr %p
  ret void
}
