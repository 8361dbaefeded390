; With no instruction for it, a gather from a table is scalar loads, and no address is computed as a vector. The bits of
; a mask of four lanes need no clearing.
; want: (movss .*){4}movmskps
; unwanted: psllq|paddq|and

define <4 x float> @all(ptr %table, <4 x i32> %i) "target-features"="+sse4.1" {
  %p = getelementptr float, ptr %table, <4 x i32> %i
  %r = call <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr> %p, i32 4, <4 x i1> splat (i1 true), <4 x float> poison)
  ret <4 x float> %r
}

define i32 @bits(<4 x i32> %x) {
  %negative = icmp slt <4 x i32> %x, zeroinitializer
  %bits = bitcast <4 x i1> %negative to i4
  %r = zext i4 %bits to i32
  ret i32 %r
}
