; The words of a pair shift together.
; want: shld.*shrd
; unwanted: \bor[lq]

define i128 @left(i128 %x, i128 %by) {
  %r = shl i128 %x, %by
  ret i128 %r
}

define i128 @right(i128 %x) {
  %r = ashr i128 %x, 7
  ret i128 %r
}
