; passes: dse
declare void @keep(ptr)
declare void @anything()
declare void @throws() memory(none)
declare i32 @personality(...)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; not: store 1
define void @overwritten_on_both_paths(i1 %c, ptr %p) {
  store i32 1, ptr %p
  br i1 %c, label %then, label %else
then:
  store i32 2, ptr %p
  ret void
else:
  store i32 3, ptr %p
  ret void
}

; want: store 1
; want: store 2
; want: store 3
; want: store 4
; want: store 5
define i32 @all_seen(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %r = load i32, ptr %q
  store i32 2, ptr %p
  call void @throws()
  store volatile i32 3, ptr %p
  store i32 4, ptr %p
  store i16 5, ptr %p
  ret i32 %r
}

; want: store 1
; want: store release
define void @published(ptr %p, ptr %flag) {
  store i32 1, ptr %p
  store atomic i32 1, ptr %flag release, align 4
  store i32 2, ptr %p
  ret void
}

; want: store 1
; not: store 2|memset
define void @end_of_the_frame() {
  %p = alloca [8 x i32]
  call void @keep(ptr %p)
  store i32 1, ptr %p
  call void @anything()
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false)
  store i32 2, ptr %p
  ret void
}

; want: store 1
define i32 @read_by_a_handler() personality ptr @personality {
  %p = alloca i32
  store i32 1, ptr %p
  invoke void @anything() to label %fine unwind label %handler
fine:
  store i32 2, ptr %p
  ret i32 0
handler:
  %exception = landingpad { ptr, i32 } cleanup
  %r = load i32, ptr %p
  ret i32 %r
}

; The memory may hold an int until the float replaces it.
; want: store 1
define i32 @changes_its_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %r = load i32, ptr %q, !tbaa !3
  store float 2.0, ptr %p, !tbaa !4
  ret i32 %r
}

!0 = !{!"C"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
