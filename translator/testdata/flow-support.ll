; What the functions of TestRandomFlowGraphs call. Their state is in @memory and in their result.

@memory = internal global [128 x i8] zeroinitializer, align 16
@callees = internal global [2 x ptr] [ptr @mix, ptr @throwOnSome]
@format = private constant [9 x i8] c"%d %llx\0A\00"
@_ZTIi = external constant ptr
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

define internal fastcc i32 @mix(i32 %a, i32 %b, i64 %c) {
  call void asm sideeffect "xorps %xmm0, %xmm0; xorps %xmm2, %xmm2; xorps %xmm5, %xmm5; xorl %ecx, %ecx; xorl %edx, %edx", "~{xmm0},~{xmm2},~{xmm5},~{ecx},~{edx},~{flags}"()
  %low = trunc i64 %c to i32
  %product = mul i32 %a, 31
  %sum = add i32 %product, %b
  %r = xor i32 %sum, %low
  ret i32 %r
}

define internal fastcc i32 @throwOnSome(i32 %a, i32 %b, i64 %c) {
  %bits = and i32 %a, 6
  %throws = icmp eq i32 %bits, 0
  br i1 %throws, label %throw, label %fine
throw:
  %e = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
fine:
  %r = tail call fastcc i32 @mix(i32 %b, i32 %a, i64 %c)
  ret i32 %r
}
!0 = !{!"branch_weights", i32 1, i32 2000}
!1 = !{!"branch_weights", i32 2000, i32 1}
