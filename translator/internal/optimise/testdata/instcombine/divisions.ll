; passes: instcombine

; want: sdiv
; not: (?s)srem|sdiv.*sdiv
define i32 @remainder_first(i32 %x, i32 %y) {
  %r = srem i32 %x, %y
  %q = sdiv i32 %x, %y
  %v = xor i32 %q, %r
  ret i32 %v
}

; want: urem
define i32 @signs_differ(i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  %r = urem i32 %x, %y
  %v = xor i32 %q, %r
  ret i32 %v
}
