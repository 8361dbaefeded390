; Shuffles of 256 bits take the few instructions that there are for them.
; want: vpbroadcastd \S*\(.* vpshufb .* vperm2f128 .* vpalignr .* vpunpcklwd .* vpunpckhwd .* vinsertf128 .* vperm2f128 .* vpgatherdd
; unwanted: pinsr|pextr|vextractf128|vmovaps|(vpunpck.*){3}

define <8 x i32> @splat(ptr %p) #0 {
  %x = load i32, ptr %p
  %first = insertelement <8 x i32> poison, i32 %x, i32 0
  %r = shufflevector <8 x i32> %first, <8 x i32> poison, <8 x i32> zeroinitializer
  ret <8 x i32> %r
}

define <8 x i32> @rotate(<8 x i32> %a) #0 {
  %r = call <8 x i32> @llvm.fshl(<8 x i32> %a, <8 x i32> %a, <8 x i32> splat (i32 24))
  ret <8 x i32> %r
}

define <16 x i16> @slide(<16 x i16> %a, <16 x i16> %b) #0 {
  %r = shufflevector <16 x i16> %a, <16 x i16> %b, <16 x i32> <i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30>
  ret <16 x i16> %r
}

define void @interleave(ptr %p, <16 x i16> %a, <16 x i16> %b) #0 {
  %r = call <32 x i16> @llvm.vector.interleave2(<16 x i16> %a, <16 x i16> %b)
  store <32 x i16> %r, ptr %p
  ret void
}

define <8 x i32> @lookUp(ptr %table, <8 x i32> %old, <8 x i32> %indices) #0 {
  %at = getelementptr i32, ptr %table, <8 x i32> %indices
  %r = call <8 x i32> @llvm.masked.gather(<8 x ptr> %at, i32 4, <8 x i1> splat (i1 true), <8 x i32> %old)
  ret <8 x i32> %r
}

attributes #0 = { "target-cpu"="x86-64-v3" }
