; AddressSanitizer unpoisons up to the saved stack pointer plus this offset, which must cover later allocas.
target triple = "x86_64-pc-linux-gnu"

define i32 @main(i32 %one) {
  %saved = call ptr @llvm.stacksave()
  %object = alloca i64, i32 %one
  %offset = call i64 @llvm.get.dynamic.area.offset.i64()
  %bottom = getelementptr i8, ptr %saved, i64 %offset
  %end = getelementptr i64, ptr %object, i32 %one
  %beyond = icmp ugt ptr %end, %bottom
  %status = zext i1 %beyond to i32
  ret i32 %status
}
