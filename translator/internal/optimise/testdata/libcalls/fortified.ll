; passes: libcalls
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @__memset_chk(ptr, i32, i64, i64)

; want: llvm.memcpy, slot0, %1, 8
; want: @__memcpy_chk, slot0, %1, 9, 8
; want: @__memcpy_chk, slot0, %1, %2, 8
; want: llvm.memset, %1, 7, %2
define void @checks(ptr %p, i64 %n) {
  %slot = alloca i64
  %room = call i64 @llvm.objectsize.i64.p0(ptr %slot, i1 false, i1 true, i1 false)
  call ptr @__memcpy_chk(ptr %slot, ptr %p, i64 8, i64 %room)
  call ptr @__memcpy_chk(ptr %slot, ptr %p, i64 9, i64 %room)
  call ptr @__memcpy_chk(ptr %slot, ptr %p, i64 %n, i64 %room)
  call ptr @__memset_chk(ptr %p, i32 7, i64 %n, i64 -1)
  ret void
}
