; passes: tail-calls
declare i32 @next(ptr)
declare i32 @setjmp(ptr) returns_twice
declare i32 @__gxx_personality_v0(...)

; code: jmp\s+next
define i32 @forwards(ptr %p) {
  %v = call i32 @next(ptr %p)
  ret i32 %v
}

; code: callq?\s+next
define i32 @passes_its_slot() {
  %slot = alloca i32
  %v = call i32 @next(ptr %slot)
  ret i32 %v
}

; code: callq?\s+next
define i32 @passes_its_copy(ptr byval([4 x i64]) %p) {
  %v = call i32 @next(ptr %p)
  ret i32 %v
}

; code: callq?\s+next
define i32 @may_be_jumped_to(ptr %p) {
  call i32 @setjmp(ptr %p)
  %v = call i32 @next(ptr %p)
  ret i32 %v
}

; code: callq?\s+next
define i32 @forbidden(ptr %p) {
  %v = notail call i32 @next(ptr %p)
  ret i32 %v
}

; code: callq?\s+next
define i32 @catches(ptr %p) personality ptr @__gxx_personality_v0 {
  %v = invoke i32 @next(ptr %p) to label %done unwind label %pad
done:
  ret i32 %v
pad:
  landingpad { ptr, i32 } catch ptr null
  ret i32 0
}
