; An executable knows where its thread-local variables are.
; want: TPOFF
; unwanted: tls_get_addr

@v = dso_local thread_local global i32 0
define i32 @f() {
  %r = load i32, ptr @v
  ret i32 %r
}
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"PIE Level", i32 2}
