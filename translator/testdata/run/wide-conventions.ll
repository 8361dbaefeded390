; With AVX, a preserve_all function keeps whole ymm registers, and a variadic thunk passes them on.
target triple = "x86_64-pc-linux-gnu"

@lanes = global <4 x i64> <i64 1, i64 2, i64 3, i64 4>

define preserve_allcc void @destroy() #0 {
  %old = load volatile <4 x i64>, ptr @lanes
  store volatile <4 x i64> %old, ptr @lanes
  call void asm sideeffect "vxorps %xmm3, %xmm3, %xmm3", "~{xmm3}"()
  ret void
}

define void @clobber() noinline #0 {
  call void asm sideeffect "vxorps %xmm0, %xmm0, %xmm0", "~{xmm0}"()
  ret void
}

define i64 @last(ptr %self, <4 x i64> %v) noinline #0 {
  %lane = extractelement <4 x i64> %v, i32 3
  ret i64 %lane
}

define i64 @thunk(ptr %to, ...) noinline #0 {
  call void @clobber()
  %result = musttail call i64 (ptr, ...) %to(ptr %to, ...)
  ret i64 %result
}

define i32 @main() #0 {
  %v = load volatile <4 x i64>, ptr @lanes
  %kept = call { <4 x i64>, <4 x i64> } asm sideeffect "call ${2:P}", "={ymm3},={ymm9},X,0,1,~{r11}"(ptr @destroy, <4 x i64> %v, <4 x i64> %v)
  %used = extractvalue { <4 x i64>, <4 x i64> } %kept, 0
  %unused = extractvalue { <4 x i64>, <4 x i64> } %kept, 1
  %sum = add <4 x i64> %used, %unused
  %lane = call i64 @thunk(ptr @last, <4 x i64> %sum)
  %isWrong = icmp ne i64 %lane, 8
  %status = zext i1 %isWrong to i32
  ret i32 %status
}

attributes #0 = { "target-cpu"="x86-64-v3" }
