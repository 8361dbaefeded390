; Allocas stay apart and aligned in a function that realigns its stack, however its caller left that.
target triple = "i686-unknown-linux-gnu"

define i32 @apart() "stackrealign" {
  %a = alloca [24 x i8], align 16
  %b = alloca [24 x i8], align 8
  %c = alloca [32 x i8], align 16
  %d = alloca [24 x i8], align 8
  call void @llvm.memset.p0.i32(ptr %b, i8 0, i32 24, i1 true)
  call void @llvm.memset.p0.i32(ptr %d, i8 0, i32 24, i1 true)
  call void @llvm.memset.p0.i32(ptr %a, i8 1, i32 24, i1 true)
  call void @llvm.memset.p0.i32(ptr %c, i8 1, i32 32, i1 true)
  %bytesOfB = load volatile i192, ptr %b
  %bytesOfD = load volatile i192, ptr %d
  %bytes = or i192 %bytesOfB, %bytesOfD
  %overwritten = icmp ne i192 %bytes, 0
  %address = ptrtoint ptr %b to i32
  %misalignment = and i32 %address, 7
  %status = select i1 %overwritten, i32 1, i32 %misalignment
  ret i32 %status
}

define i32 @calledWith(i32 %offset) {
  %status = call i32 asm sideeffect "subl $2, %esp; call *$1; addl $2, %esp", "={ax},{si},{di},~{ecx},~{edx},~{memory},~{flags}"(ptr @apart, i32 %offset)
  ret i32 %status
}

define i32 @main() {
  %four = call i32 @calledWith(i32 4)
  %twelve = call i32 @calledWith(i32 12)
  %status = or i32 %four, %twelve
  ret i32 %status
}
