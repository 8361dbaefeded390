; passes: inline
declare void @use(ptr)
declare i32 @personality(...)
@kind = external global ptr

define void @changes_its_copy(ptr byval(i64) %p) {
  store i64 1, ptr %p
  ret void
}

; want: memcpy, slot0, %1, 8
; want: store 1, slot0
define void @by_value(ptr %p) {
  call void @changes_its_copy(ptr byval(i64) %p)
  ret void
}

define void @grows(i64 %n) alwaysinline {
  %p = alloca i8, i64 %n
  call void @use(ptr %p)
  ret void
}

; want: stacksave
; want: alloca
; want: stackrestore
define void @dynamic(i64 %n) {
  call void @grows(i64 %n)
  ret void
}

define void @cleans_up() personality ptr @personality {
  call void @use(ptr null)
  invoke void @use(ptr null) to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
end:
  ret void
}

; Both calls are invokes now, and both landing pads have the clause.
; want: invoked
; want: invoked
; want: landingpad \w+ @kind
; want: landingpad \w+ @kind
; not: resume|cleans_up
define i32 @catches() personality ptr @personality {
entry:
  invoke void @cleans_up() to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @kind
  %s = extractvalue { ptr, i32 } %e, 1
  ret i32 %s
end:
  ret i32 0
}
