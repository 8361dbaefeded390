; Carries and the outcomes of comparisons stay in the flags.
; want: adds .* adc .* subs .* sbc .* cmp .* sbcs .* cmp w\d+, w\d+ ccmp w\d+, #7, #0, lt csel
; unwanted: csinc
target triple = "aarch64-linux-gnu"

define i128 @sums(i128 %a, i128 %b, i128 %c) {
  %sum = add i128 %a, %b
  %r = sub i128 %sum, %c
  ret i128 %r
}

define i32 @less(i128 %a, i128 %b, i32 %x, i32 %y) {
  %less = icmp slt i128 %a, %b
  %r = select i1 %less, i32 %x, i32 %y
  ret i32 %r
}

define i32 @both(i32 %a, i32 %b, i32 %c) {
  %first = icmp slt i32 %a, %b
  %second = icmp eq i32 %c, 7
  %both = and i1 %first, %second
  %r = select i1 %both, i32 %a, i32 %b
  ret i32 %r
}
