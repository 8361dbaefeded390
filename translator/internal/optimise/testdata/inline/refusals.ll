; passes: inline
declare i32 @setjmp(ptr) returns_twice

define linkonce_odr i32 @same_everywhere(i32 %x) {
  ret i32 %x
}
define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}
define i32 @marked(i32 %x) noinline {
  ret i32 %x
}
define i32 @newer_machine(i32 %x) "target-features"="+avx2" {
  ret i32 %x
}
define i32 @jumps_back(ptr %p) {
  %v = call i32 @setjmp(ptr %p)
  ret i32 %v
}
define void @reads_varargs(ptr %p, ...) {
  call void @llvm.va_start(ptr %p)
  ret void
}
define i32 @forced(i32 %x) alwaysinline {
  ret i32 %x
}
define i32 @passes_on(i32 %x) {
  %v = musttail call i32 @marked(i32 %x)
  ret i32 %v
}
define ptr @own_label() {
  br label %here
here:
  ret ptr blockaddress(@own_label, %here)
}

; want: @replaceable
; want: @marked
; want: @newer_machine
; want: @jumps_back
; want: @reads_varargs
; want: @passes_on
; want: @own_label
; not: @same_everywhere
define void @caller(ptr %p) {
  call i32 @same_everywhere(i32 1)
  call i32 @replaceable(i32 1)
  call i32 @marked(i32 1)
  call i32 @newer_machine(i32 1)
  call i32 @jumps_back(ptr %p)
  call void (ptr, ...) @reads_varargs(ptr %p, i32 1)
  call i32 @passes_on(i32 1)
  call ptr @own_label()
  ret void
}

; not: call
define i32 @has_the_features() "target-features"="+avx2,+fma" {
  %v = call i32 @newer_machine(i32 1)
  ret i32 %v
}

; want: @same_everywhere
; not: @forced
define void @unoptimised() noinline optnone {
  call i32 @same_everywhere(i32 1)
  call i32 @forced(i32 1)
  ret void
}

; want: @same_everywhere
; want: @same_everywhere
define void @wrong_type_or_marked_call() {
  call i32 @same_everywhere(i64 1)
  call i32 @same_everywhere(i32 1) noinline
  ret void
}
