; passes: inline,sroa,instcombine
declare void @use(i32)
declare void @abort() noreturn

; It is large unless its argument is zero.
define void @large(i32 %x) {
  %skips = icmp eq i32 %x, 0
  br i1 %skips, label %end, label %work
work:
  call void @medium(i32 %x) alwaysinline
  call void @medium(i32 %x) alwaysinline
  call void @medium(i32 %x) alwaysinline
  br label %end
end:
  ret void
}

define void @medium(i32 %x) {
  call void @use(i32 %x)
  call void @use(i32 %x)
  call void @use(i32 %x)
  call void @use(i32 %x)
  ret void
}

; want: @large, %1
; want: @large, 1
; not: @large, 0
define void @by_argument(i32 %x) {
  call void @large(i32 %x)
  call void @large(i32 1)
  call void @large(i32 0)
  ret void
}

; want: @medium, 2
; not: @medium, 1
define void @before_an_abort(i1 %fails) {
  call void @medium(i32 1)
  br i1 %fails, label %fail, label %end
fail:
  call void @medium(i32 2)
  call void @abort()
  unreachable
end:
  ret void
}

define internal void @called_once(i32 %x) {
  call void @large(i32 %x) alwaysinline
  ret void
}

; not: @called_once
define void @only_caller(i32 %x) {
  call void @called_once(i32 %x)
  ret void
}

define void @applies(ptr %f) {
  call void %f(i32 3)
  ret void
}

; want: call @use, 3
; not: @medium
define void @becomes_direct() {
  call void @applies(ptr @medium)
  ret void
}
