; Averages, high halves of products and sums of differences are one instruction each, with plain SSE2.
; want: pavgb .* pmulhw .* psadbw
; unwanted: punpck|pack|pmullw|pmaddwd

define <16 x i8> @average(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %s = add <16 x i16> %x, splat (i16 1)
  %t = add <16 x i16> %s, %y
  %u = lshr <16 x i16> %t, splat (i16 1)
  %r = trunc <16 x i16> %u to <16 x i8>
  ret <16 x i8> %r
}

define <8 x i16> @high(<8 x i16> %a, <8 x i16> %b) {
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %p = mul <8 x i32> %x, %y
  %u = lshr <8 x i32> %p, splat (i32 16)
  %r = trunc <8 x i32> %u to <8 x i16>
  ret <8 x i16> %r
}

define i32 @distance(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i32>
  %y = zext <16 x i8> %b to <16 x i32>
  %d = sub <16 x i32> %x, %y
  %u = call <16 x i32> @llvm.abs(<16 x i32> %d, i1 true)
  %r = call i32 @llvm.vector.reduce.add(<16 x i32> %u)
  ret i32 %r
}
