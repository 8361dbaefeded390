; Bytes are multiplied and limited in narrow lanes.
; want: movss.*pmaddwd.*packssdw.*packuswb.*movss
; unwanted: pcmp|pmuludq|pm(in|ax)|mov[dq] %xmm

define void @f(ptr %p) {
  %a = load <4 x i8>, ptr %p
  %x = zext <4 x i8> %a to <4 x i32>
  %m = mul <4 x i32> %x, splat (i32 -77)
  %low = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %m, <4 x i32> zeroinitializer)
  %high = call <4 x i32> @llvm.umin.v4i32(<4 x i32> %low, <4 x i32> splat (i32 255))
  %r = trunc <4 x i32> %high to <4 x i8>
  store <4 x i8> %r, ptr %p
  ret void
}
