; One instruction gives both words of a product, and two add to it.
; want: imul
; unwanted: mul.*mul|set|cmp

define i64 @f(i32 %a, i32 %b, i64 %c, ptr %p) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul i64 %x, %y
  %r = add i64 %product, %c
  ret i64 %r
}
