; passes: each
declare i32 @__gxx_personality_v0(...)
declare void @throws() memory(none)
declare void @show(i32)
@state = global i32 0

; The caller's handler may read the first.
; want: store 1, @state
; want: call @throws
; want: store 2, @state
define void @leaves_early() {
  store i32 1, ptr @state
  call void @throws()
  store i32 2, ptr @state
  ret void
}

; want: store 1, @state
; want: call @throws
; want: landing
; want: call @show
define void @cleans_up() personality ptr @__gxx_personality_v0 {
  store i32 1, ptr @state
  invoke void @throws() to label %done unwind label %pad
done:
  store i32 2, ptr @state
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  %v = load i32, ptr @state
  call void @show(i32 %v)
  resume { ptr, i32 } %exception
}

; want: landing
define void @swallows() personality ptr @__gxx_personality_v0 {
  invoke void @throws() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

; The first call may be what keeps the division from trapping, and the address from being read.
; want: call @throws
; want: load i32
; want: sdiv
; want: store %\d+, @state
; want: br %
define void @checks_first(ptr noalias %p, i32 %divisor, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @throws()
  %v = load i32, ptr %p
  %quotient = sdiv i32 100, %divisor
  %sum = add i32 %v, %quotient
  store i32 %sum, ptr @state
  %next = add i64 %i, 1
  %again = icmp slt i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret void
}
