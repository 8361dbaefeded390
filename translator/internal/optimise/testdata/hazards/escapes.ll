; passes: each
declare void @anything()
declare void @keep(ptr)
@kept = global ptr null
@number = global i64 0

; want: store 1, slot
; want: call @anything
; want: load i32 slot
define i32 @passed() {
  %slot = alloca i32
  call void @keep(ptr %slot)
  store i32 1, ptr %slot
  call void @anything()
  %v = load i32, ptr %slot
  ret i32 %v
}

; want: store 1, slot
; want: call @anything
; want: load i32 slot
define i32 @stored() {
  %slot = alloca i32
  store ptr %slot, ptr @kept
  store i32 1, ptr %slot
  call void @anything()
  %v = load i32, ptr %slot
  ret i32 %v
}

; want: store 1, slot
; want: call @anything
; want: load i32 slot
define i32 @disguised() {
  %slot = alloca i32
  %address = ptrtoint ptr %slot to i64
  %hidden = xor i64 %address, 5
  store i64 %hidden, ptr @number
  store i32 1, ptr %slot
  call void @anything()
  %v = load i32, ptr %slot
  ret i32 %v
}

; want: store 1, slot
; want: call @anything
; want: load i32 slot
define i32 @chosen(i1 %which, ptr %other) {
  %slot = alloca i32
  %either = select i1 %which, ptr %slot, ptr %other
  store ptr %either, ptr @kept
  store i32 1, ptr %slot
  call void @anything()
  %v = load i32, ptr %slot
  ret i32 %v
}

; want: store 1, slot
; want: call @anything
; want: load i32 slot
define i32 @in_a_pair(ptr %to) {
  %slot = alloca i32
  %pair = insertvalue { ptr, i64 } zeroinitializer, ptr %slot, 0
  store { ptr, i64 } %pair, ptr %to
  store i32 1, ptr %slot
  call void @anything()
  %v = load i32, ptr %slot
  ret i32 %v
}

; want: store 1, slot
; want: call @anything
; want: load i32 slot
define i32 @swapped() {
  %slot = alloca i32
  %old = atomicrmw xchg ptr @kept, ptr %slot monotonic
  store i32 1, ptr %slot
  call void @anything()
  %v = load i32, ptr %slot
  ret i32 %v
}

; want: store 1, slot
; want: call @anything
; want: load i32 slot
define i32 @given_to_asm() {
  %slot = alloca i32
  call void asm sideeffect "", "r"(ptr %slot)
  store i32 1, ptr %slot
  call void @anything()
  %v = load i32, ptr %slot
  ret i32 %v
}

define internal void @stashes(ptr %p) noinline {
  store ptr %p, ptr @kept
  ret void
}

; want: store 1, slot
; want: call @anything
; want: load i32 slot
define i32 @stashed() {
  %slot = alloca i32
  call void @stashes(ptr %slot)
  store i32 1, ptr %slot
  call void @anything()
  %v = load i32, ptr %slot
  ret i32 %v
}
