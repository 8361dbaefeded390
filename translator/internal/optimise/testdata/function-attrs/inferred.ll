; passes: inline,simplifycfg,adce,function-attrs
declare i32 @personality(...)

define i32 @reads(ptr %p) noinline {
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @writes(ptr %p) noinline {
  store i32 1, ptr %p
  ret i32 0
}
define linkonce_odr i32 @inexact(ptr %p) noinline {
  ret i32 0
}
define i32 @recurses(ptr %p) noinline {
  %v = call i32 @recurses(ptr %p)
  ret i32 %v
}

; want: @writes
; want: @inexact
; want: @recurses
; not: @reads
define void @unused_results(ptr %p) {
  call i32 @reads(ptr %p)
  call i32 @writes(ptr %p)
  call i32 @inexact(ptr %p)
  call i32 @recurses(ptr %p)
  ret void
}

; want: @writes.*\n  %\d+ = call i32 @inexact.*\n  invoked
define void @invokes(ptr %p) personality ptr @personality {
  invoke i32 @writes(ptr %p) to label %next unwind label %pad
next:
  invoke i32 @inexact(ptr %p) to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %end
end:
  ret void
}
