; passes: sroa
declare void @use(ptr)

; want: phi i32 \[1, b\d\], \[2, b\d\]
; not: slot
define i32 @diamond(i1 %c) {
  %x = alloca i32
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %x
  br label %end
b:
  store i32 2, ptr %x
  br label %end
end:
  %v = load i32, ptr %x
  ret i32 %v
}

; A variable whose life starts again in each iteration is not carried around the loop.
; not: phi|slot
define void @scoped(i1 %c, ptr %out) {
  %x = alloca i32
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(i64 4, ptr %x)
  br i1 %c, label %set, label %read
set:
  store i32 5, ptr %x
  br label %read
read:
  %v = load i32, ptr %x
  store i32 %v, ptr %out
  call void @llvm.lifetime.end.p0(i64 4, ptr %x)
  br label %loop
}

; want: ret 7
; not: slot
define i32 @address_in_another_slot() {
  %x = alloca i32
  %p = alloca ptr
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 7, ptr %q
  %v = load i32, ptr %x
  ret i32 %v
}

; want: select i32 %\d+, 3, 4
; not: slot
define i32 @chosen_address(i1 %c) {
  %x = alloca i32
  %y = alloca i32
  store i32 3, ptr %x
  store i32 4, ptr %y
  %p = select i1 %c, ptr %x, ptr %y
  %v = load i32, ptr %p
  ret i32 %v
}

; The other address may be null.
; want: select i64 %\d+, slot0
define i32 @chosen_with_unknown(i1 %c, ptr %other) {
  %x = alloca i32
  store i32 3, ptr %x
  %p = select i1 %c, ptr %x, ptr %other
  %v = load i32, ptr %p
  ret i32 %v
}

; want: load i32 slot0
define i32 @escapes() {
  %x = alloca i32
  store i32 1, ptr %x
  call void @use(ptr %x)
  %v = load i32, ptr %x
  ret i32 %v
}

; want: store 1, slot0
; want: load i32 slot0
define i32 @is_volatile() {
  %x = alloca i32
  store i32 1, ptr %x
  %v = load volatile i32, ptr %x
  ret i32 %v
}

; want: load i32
define i32 @variable_index(i64 %i) {
  %x = alloca [2 x i32]
  store i32 1, ptr %x
  %p = getelementptr i32, ptr %x, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}
