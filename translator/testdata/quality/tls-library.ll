; A library does not know where its thread-local variables are, whatever its other metadata says.
; want: tls_get_addr
; unwanted: TPOFF

@v = internal thread_local global i32 0
define i32 @f() {
  %r = load i32, ptr @v
  ret i32 %r
}
!llvm.module.flags = !{!0}
!notes = !{!1}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{!"no PIE Level here", !"PIE ", !"Level"}
