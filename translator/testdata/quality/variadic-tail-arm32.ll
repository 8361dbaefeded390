; The callee reads the saved registers through the list, so they must stay on the stack.
; want: bl print
; unwanted: b print
target triple = "armv7-linux-gnueabihf"

declare void @print(ptr)

define void @f(ptr %list, ...) {
  tail call void @llvm.va_start.p0(ptr %list)
  tail call void @print(ptr %list)
  ret void
}
