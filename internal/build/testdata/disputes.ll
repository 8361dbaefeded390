@table = global ptr @"taken half"
define internal fastcc i96 @wide(i32 %x) {
  %r = call i96 @llvm.bswap.i96(i96 1)
}
define void @"taken half"(ptr noundef %p, half %h) {
}
define i128 @fits(i128 %a, i128 %b, ptr %c) {
  %r = tail call fastcc i96 @wide(i32 1)
}
define void @spills(i64 %a, i128 %b, i128 %c, i128 %d) {
}
define void @indirect(ptr %f) {
  invoke void %f(ptr null, half 0xH0000) to label %a unwind label %b
}
define void @innocent() {
  %r = call i128 @fits(i128 1, i128 2, ptr null)
}
!0 = !{!"Debian clang version 19.1.7"}
