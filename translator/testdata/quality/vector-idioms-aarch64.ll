; A high product stays in vector registers, and a gather from a table computes no addresses in them.
; want: smull .* smull2 .* uzp2 .*(ldr s.*){4}
; unwanted: sshll| mul |dup
target triple = "aarch64-linux-gnu"

define <4 x i32> @high(<4 x i32> %a, <4 x i32> %b) {
  %x = sext <4 x i32> %a to <4 x i64>
  %y = sext <4 x i32> %b to <4 x i64>
  %product = mul <4 x i64> %x, %y
  %high = lshr <4 x i64> %product, splat (i64 32)
  %r = trunc <4 x i64> %high to <4 x i32>
  ret <4 x i32> %r
}

define <4 x float> @lookUp(ptr %table, <4 x i32> %i) {
  %p = getelementptr float, ptr %table, <4 x i32> %i
  %r = call <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr> %p, i32 4, <4 x i1> splat (i1 true), <4 x float> poison)
  ret <4 x float> %r
}
