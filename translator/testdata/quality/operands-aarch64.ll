; Shifts, extensions and products are folded into their users.
; want: ldrsb .* madd .* add x\d+, x\d+, w\d+, sxtw #2
; unwanted: lsl|sbfx| mul 
target triple = "aarch64-linux-gnu"

define i64 @f(ptr %p, i32 %a, i32 %b, i64 %c) {
  %byte = load i8, ptr %p
  %x = sext i8 %byte to i32
  %product = mul i32 %a, %b
  %sum = add i32 %product, %x
  %wide = sext i32 %sum to i64
  %scaled = shl i64 %wide, 2
  %r = add i64 %scaled, %c
  ret i64 %r
}
