; A constant divisor multiplies.
; want: mul
; unwanted: div

define i32 @f(i32 %x) {
  %r = sdiv i32 %x, 7
  ret i32 %r
}
