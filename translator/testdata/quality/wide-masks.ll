; A constant mask needs no widening, and the bits of a mask need no extension.
; want: vpgatherdd.*vmovmskps
; unwanted: vpmovsx|movzb

define <8 x float> @all(ptr %table, <8 x i32> %i) "target-features"="+avx2" {
  %p = getelementptr float, ptr %table, <8 x i32> %i
  %r = call <8 x float> @llvm.masked.gather.v8f32.v8p0(<8 x ptr> %p, i32 4, <8 x i1> splat (i1 true), <8 x float> poison)
  ret <8 x float> %r
}

define i32 @bits(<8 x i32> %x) "target-features"="+avx2" {
  %negative = icmp slt <8 x i32> %x, zeroinitializer
  %bits = bitcast <8 x i1> %negative to i8
  %r = zext i8 %bits to i32
  ret i32 %r
}
