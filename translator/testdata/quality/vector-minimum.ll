; A choice of the lesser lanes is a minimum.
; want: minps
; unwanted: cmp

define <4 x float> @f(<4 x float> %a) {
  %r = call <4 x float> @llvm.minnum.v4f32(<4 x float> %a, <4 x float> splat (float 5.0))
  ret <4 x float> %r
}
