; passes: constant-globals,globaldce,instcombine
@fixed = internal global [2 x i32] [i32 5, i32 6]
@written = internal global [2 x i32] [i32 7, i32 8]
@escaped = internal global i32 9
@holder = global ptr @escaped
@visible = global i32 10

; want: store 6,
; want: load i32 @written
; want: load i32 @escaped
; want: load i32 @visible
define void @reads(ptr %out, i64 %i) {
  %a = load i32, ptr getelementptr (i32, ptr @fixed, i64 1)
  store volatile i32 %a, ptr %out
  %b = load i32, ptr @written
  store volatile i32 %b, ptr %out
  %c = load i32, ptr @escaped
  store volatile i32 %c, ptr %out
  %d = load i32, ptr @visible
  store volatile i32 %d, ptr %out
  %p = getelementptr i32, ptr @written, i64 %i
  store i32 0, ptr %p
  ret void
}
