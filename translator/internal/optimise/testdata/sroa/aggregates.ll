; passes: sroa,adce

; want: lshr i64 %1, 32
; want: trunc i32
; not: slot
define i32 @half_of_a_word(i64 %pair) {
  %x = alloca { i32, i32 }
  store i64 %pair, ptr %x
  %p = getelementptr i32, ptr %x, i64 1
  %v = load i32, ptr %p
  ret i32 %v
}

; want: offset i64 %1, scale 1, 8
; want: load f64
; not: slot|memcpy|bitcast
define double @copied_twice(ptr %from) {
  %x = alloca [2 x double]
  %y = alloca [2 x double]
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr %from, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %y, ptr %x, i64 16, i1 false)
  %p = getelementptr double, ptr %y, i64 1
  %v = load double, ptr %p
  ret double %v
}

; want: ret 257
define i16 @filled() {
  %x = alloca [40 x i8]
  call void @llvm.memset.p0.i64(ptr %x, i8 1, i64 40, i1 false)
  %p = getelementptr i8, ptr %x, i64 6
  %v = load i16, ptr %p
  ret i16 %v
}

; A vector stays whole.
; want: extractelement f32 %1, 2
define float @lane(<4 x float> %all) {
  %x = alloca <4 x float>
  store <4 x float> %all, ptr %x
  %p = getelementptr float, ptr %x, i64 2
  %v = load float, ptr %p
  ret float %v
}

; want: store 1, %1
; want: store 1, %
; want: store 2, %
define void @overlapping_move(ptr %out) {
  %x = alloca [3 x i32]
  %second = getelementptr i32, ptr %x, i64 1
  store i32 1, ptr %x
  store i32 2, ptr %second
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %x, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %x, i64 12, i1 false)
  ret void
}

; want: memcpy.*slot0
define i8 @long_copy(ptr %from) {
  %x = alloca [900 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr %from, i64 900, i1 false)
  %v = load i8, ptr %x
  ret i8 %v
}

; want: memcpy.*slot0
define i8 @volatile_copy(ptr %from) {
  %x = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr %from, i64 8, i1 true)
  %v = load i8, ptr %x
  ret i8 %v
}
