; What clang writes for -mgeneral-regs-only.
; want: movq 24\(%rsi\)
; unwanted: xmm
target triple = "x86_64-pc-linux-gnu"
define void @cp(ptr %d, ptr %s) #0 {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 32, i1 false)
  ret void
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
attributes #0 = { noimplicitfloat nounwind "target-features"="-mmx,-sse,-sse2,-x87" }
