; passes: always-inline
declare i32 @setjmp(ptr) returns_twice
declare void @use(ptr)

define i32 @tiny(i32 %x) {
  ret i32 %x
}
define weak void @replaceable(i64 %n) alwaysinline {
  %area = alloca i8, i64 %n
  call void @use(ptr %area)
  ret void
}
define void @nested(i64 %n) alwaysinline {
  call void @replaceable(i64 %n)
  ret void
}
define i32 @jumps_back(ptr %p) alwaysinline {
  %v = call i32 @setjmp(ptr %p)
  ret i32 %v
}
define void @recursive() alwaysinline {
  call void @recursive()
  ret void
}

; want: @use
; not: @nested|@replaceable|@tiny
define void @must(i64 %n) noinline optnone {
  call void @nested(i64 %n)
  call i32 @tiny(i32 1) alwaysinline
  ret void
}

; want: @tiny
; want: @jumps_back
; want: @recursive
; want: @nested
define void @must_not(ptr %p) {
  call i32 @tiny(i32 1)
  call i32 @jumps_back(ptr %p)
  call void @recursive()
  call void @nested(i64 1) noinline
  ret void
}
