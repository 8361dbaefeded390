; passes: sroa,adce

; not: slot|load
define i32 @clamps(i32 %x, i1 %low, i1 %high) {
  %value = alloca i32
  %least = alloca i32
  %most = alloca i32
  store i32 %x, ptr %value
  store i32 0, ptr %least
  store i32 9, ptr %most
  %raised = select i1 %low, ptr %least, ptr %value
  %clamped = select i1 %high, ptr %most, ptr %raised
  %v = load i32, ptr %clamped
  ret i32 %v
}

; want: select i64
; want: select i64
; want: load
define i32 @one_may_be_null(ptr %p, i1 %low, i1 %high) {
  %least = alloca i32
  store i32 0, ptr %least
  %raised = select i1 %low, ptr %least, ptr %p
  %clamped = select i1 %high, ptr %least, ptr %raised
  %v = load i32, ptr %clamped
  ret i32 %v
}
