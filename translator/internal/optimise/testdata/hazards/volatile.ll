; passes: each
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
@never_written = internal global i32 7

; want: store 1, slot
; want: store 1, slot
; want: load i32 slot
; want: load i32 slot
define void @local() {
  %slot = alloca i32
  store volatile i32 1, ptr %slot
  store volatile i32 1, ptr %slot
  %first = load volatile i32, ptr %slot
  %second = load volatile i32, ptr %slot
  ret void
}

; want: load i32 @never_written
define i32 @constant() {
  %v = load volatile i32, ptr @never_written
  ret i32 %v
}

; want: load i8
; want: load i8
; want: store 1,
; want: store 2,
; not: load i16
define i16 @neighbours(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %low = load volatile i8, ptr %p
  %high = load volatile i8, ptr %q
  store volatile i8 1, ptr %p
  store volatile i8 2, ptr %q
  %x = zext i8 %low to i16
  %y = zext i8 %high to i16
  %shifted = shl i16 %y, 8
  %both = or i16 %x, %shifted
  ret i16 %both
}

; want: llvm.memcpy
define void @copy(ptr %p) {
  %slot = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p, i64 8, i1 true)
  ret void
}

; want: load i32
; want: br %
define i32 @needed_on_one_side(ptr %p, i1 %wanted) {
  %v = load volatile i32, ptr %p
  br i1 %wanted, label %yes, label %no
yes:
  ret i32 %v
no:
  ret i32 0
}

; want: phi i64
; want: load i32
; want: store 0,
; want: br %
; not: memset|<\d
define void @fills(ptr noalias %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load volatile i32, ptr %q
  %element = getelementptr i8, ptr %p, i64 %i
  store volatile i8 0, ptr %element
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
