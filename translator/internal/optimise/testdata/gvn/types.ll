; passes: gvn

; want: ret 1
define i32 @int_and_float(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !10
  store float 2.0, ptr %q, !tbaa !11
  %r = load i32, ptr %p, !tbaa !10
  ret i32 %r
}

; want: ret 1
define i32 @two_fields(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !13
  store i32 2, ptr %q, !tbaa !14
  %r = load i32, ptr %p, !tbaa !13
  ret i32 %r
}

; want: load
define i32 @field_and_int(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !14
  store i32 2, ptr %q, !tbaa !10
  %r = load i32, ptr %p, !tbaa !14
  ret i32 %r
}

; want: load
define i32 @field_of_a_field(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !14
  store i32 2, ptr %q, !tbaa !15
  %r = load i32, ptr %p, !tbaa !14
  ret i32 %r
}

; want: load
define i32 @char_aliases_all(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !10
  store i8 2, ptr %q, !tbaa !12
  %r = load i32, ptr %p, !tbaa !10
  ret i32 %r
}

; want: load
define i32 @another_language(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !10
  store i32 2, ptr %q, !tbaa !16
  %r = load i32, ptr %p, !tbaa !10
  ret i32 %r
}

; Punning through one address works, whatever the types say.
; want: ret 1073741824
define i32 @one_address(ptr %p) {
  store i32 1, ptr %p, !tbaa !10
  store float 2.0, ptr %p, !tbaa !11
  %r = load i32, ptr %p, !tbaa !10
  ret i32 %r
}

!0 = !{!"C"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"inner", !2, i64 0, !3, i64 4, !3, i64 8, !2, i64 12}
!5 = !{!"outer", !3, i64 0, !4, i64 4}
!6 = !{!"Fortran"}
!7 = !{!"integer", !6, i64 0}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!1, !1, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 12}
!15 = !{!5, !2, i64 16}
!16 = !{!7, !7, i64 0}
