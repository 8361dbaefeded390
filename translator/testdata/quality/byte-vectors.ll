; Bytes are shifted and multiplied in whole registers.
; want: psrlw.*psllw.*pmullw
; unwanted: pextrw|pinsrw

define <16 x i8> @f(<16 x i8> %a, <16 x i8> %b) {
  %s = ashr <16 x i8> %a, splat (i8 3)
  %t = shl <16 x i8> %s, %b
  %r = mul <16 x i8> %t, %b
  ret <16 x i8> %r
}
