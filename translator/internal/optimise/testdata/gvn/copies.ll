; passes: gvn,dse
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare <8 x i16> @llvm.x86.sse2.pavg.w(<8 x i16>, <8 x i16>)

; want: memcpy\S*, %1, %2, 100
; not: slot
define void @through_a_temporary(ptr noalias %to, ptr %from) {
  %temporary = alloca [100 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %temporary, ptr %from, i64 100, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %temporary, i64 100, i1 false)
  ret void
}

; want: memcpy\S*, %1, slot0, 100
define void @source_changes(ptr noalias %to, ptr %from) {
  %temporary = alloca [100 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %temporary, ptr %from, i64 100, i1 false)
  store i8 0, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %temporary, i64 100, i1 false)
  ret void
}

; want: bswap i16 %2
; want: store %\d+, %1
; not: lshr
define void @bytes_of_one_value(ptr %p, i16 %x) {
  %top = lshr i16 %x, 8
  %high = trunc i16 %top to i8
  store i8 %high, ptr %p
  %low = trunc i16 %x to i8
  %q = getelementptr i8, ptr %p, i64 1
  store i8 %low, ptr %q
  ret void
}

; want: ret 1
; not: pavg
define i32 @intrinsic_without_effects(ptr %p, <8 x i16> %v) {
  store i32 1, ptr %p
  %unused = call <8 x i16> @llvm.x86.sse2.pavg.w(<8 x i16> %v, <8 x i16> %v)
  %r = load i32, ptr %p
  ret i32 %r
}
