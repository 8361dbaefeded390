; passes: inline,globaldce,lower-constants
declare void @not_constant()
@buffer = global [10 x i8] zeroinitializer
@replaceable = weak global [10 x i8] zeroinitializer

define internal void @checks(i32 %x) alwaysinline {
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %known, label %yes, label %no
yes:
  call void asm sideeffect "# $0", "i"(i32 %x)
  ret void
no:
  call void @not_constant()
  ret void
}

; want: asm.*, 5
; not: not_constant
define void @with_constant() {
  call void @checks(i32 5)
  ret void
}

; want: not_constant
; not: asm
define void @with_variable(i32 %x) {
  call void @checks(i32 %x)
  ret void
}

; want: store 7,
; want: store 12,
; want: store -1,
; want: store 0,
define void @sizes(ptr %p) {
  %slot = alloca [16 x i8]
  %within = getelementptr i8, ptr %slot, i64 4
  %a = call i64 @llvm.objectsize.i64.p0(ptr getelementptr (i8, ptr @buffer, i64 3), i1 false, i1 true, i1 false)
  store i64 %a, ptr %p
  %b = call i64 @llvm.objectsize.i64.p0(ptr %within, i1 false, i1 true, i1 false)
  store i64 %b, ptr %p
  %c = call i64 @llvm.objectsize.i64.p0(ptr @replaceable, i1 false, i1 true, i1 false)
  store i64 %c, ptr %p
  %d = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  store i64 %d, ptr %p
  ret void
}
