; passes: instcombine
@table = constant [4 x i16] [i16 1, i16 2, i16 3, i16 4]
@replaceable = weak constant i32 7
@variable = global i32 7
@absent = extern_weak global i32
@text = private constant [4 x i8] c"abc\00"
declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; want: load i16 %1
; want: bswap i16
; not: load i8
define i32 @big_endian(ptr %p) {
  %first = load i8, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %second = load i8, ptr %q
  %high = zext i8 %first to i32
  %low = zext i8 %second to i32
  %shifted = shl i32 %high, 8
  %r = or i32 %shifted, %low
  ret i32 %r
}

; not: load i16
define i32 @store_between(ptr %p, ptr %other) {
  %first = load i8, ptr %p
  store i8 0, ptr %other
  %q = getelementptr i8, ptr %p, i64 1
  %second = load i8, ptr %q
  %low = zext i8 %first to i32
  %high = zext i8 %second to i32
  %shifted = shl i32 %high, 8
  %r = or i32 %shifted, %low
  ret i32 %r
}

; not: load i16
define i32 @volatile_bytes(ptr %p) {
  %first = load volatile i8, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %second = load volatile i8, ptr %q
  %low = zext i8 %first to i32
  %high = zext i8 %second to i32
  %shifted = shl i32 %high, 8
  %r = or i32 %shifted, %low
  ret i32 %r
}

; want: sext i64 %2
; want: offset i64 %1, %\d+, scale 4, 4
define ptr @next_element(ptr %p, i32 %i) {
  %next = add nsw i32 %i, 1
  %r = getelementptr i32, ptr %p, i32 %next
  ret ptr %r
}

; want: add i32 %2, 1
define ptr @index_may_wrap(ptr %p, i32 %i) {
  %next = add i32 %i, 1
  %r = getelementptr i32, ptr %p, i32 %next
  ret ptr %r
}

; want: store 3
; want: load i32 @replaceable
; want: load i32 @variable
; want: load i16 @table
define void @constant_loads(ptr %p) {
  %a = load i16, ptr getelementptr (i16, ptr @table, i64 2)
  store i16 %a, ptr %p
  %b = load i32, ptr @replaceable
  store i32 %b, ptr %p
  %c = load i32, ptr @variable
  store i32 %c, ptr %p
  %d = load volatile i16, ptr @table
  ret void
}

; want: icmp eq i1 @absent, 0
; not: @variable
define i1 @null_tests() {
  %a = icmp eq ptr @absent, null
  %b = icmp eq ptr @variable, null
  %r = or i1 %a, %b
  ret i1 %r
}

; want: store 3
; want: store 1
; want: call i64 @strlen
define void @strings(ptr %p) {
  %length = call i64 @strlen(ptr @text)
  store i64 %length, ptr %p
  %order = call i32 @strcmp(ptr getelementptr (i8, ptr @text, i64 1), ptr @text)
  store i32 %order, ptr %p
  %own = call i64 @strlen(ptr @text) nobuiltin
  store i64 %own, ptr %p
  ret void
}

; want: load i64 %2
; want: store
; want: @llvm.memcpy.*, 4, 0x1
define void @short_copies(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 true)
  ret void
}

; want: load f64 %1
; want: store %\d+, %1
; not: bitcast
define void @punned(ptr %p) {
  %bits = load i64, ptr %p
  %x = bitcast i64 %bits to double
  %y = fadd double %x, 1.0
  %back = bitcast double %y to i64
  store i64 %back, ptr %p
  ret void
}
