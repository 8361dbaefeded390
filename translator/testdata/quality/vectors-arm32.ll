; Integers are computed with NEON and floats are not, since it flushes tiny ones. Between two steps those stay in lanes.
; want: vmla\.i32 q.* vshr\.u32 q.* vmovl\.s8 .* vmovn\.i16 .* vsub\.f32 (s\d+,? ){3}(vdiv\.f32 (s\d+,? ){3}){4}.* sdiv
; unwanted: \.f32 [qd]\d| bl
target triple = "armv7-linux-gnueabihf"

define <4 x i32> @integers(<4 x i32> %a, <4 x i32> %b) {
  %product = mul <4 x i32> %a, %b
  %sum = add <4 x i32> %product, splat (i32 7)
  %r = lshr <4 x i32> %sum, splat (i32 3)
  ret <4 x i32> %r
}

define void @resize(ptr %p) {
  %bytes = load <8 x i8>, ptr %p, align 1
  %wide = sext <8 x i8> %bytes to <8 x i16>
  %square = mul <8 x i16> %wide, %wide
  %high = lshr <8 x i16> %square, splat (i16 5)
  %r = trunc <8 x i16> %high to <8 x i8>
  store <8 x i8> %r, ptr %p, align 1
  ret void
}

define <4 x float> @floats(<4 x float> %a, <4 x float> %b) {
  %difference = fsub <4 x float> %a, %b
  %r = fdiv <4 x float> %difference, %b
  ret <4 x float> %r
}

define i32 @quotient(i32 %a, i32 %b) "target-features"="+hwdiv-arm" {
  %r = sdiv i32 %a, %b
  ret i32 %r
}
