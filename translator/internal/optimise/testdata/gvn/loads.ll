; passes: gvn
@a = global i32 0
@b = global i32 0
@same_as_a = alias i32, ptr @a
declare void @anything()
declare void @keep(ptr)
declare void @look(ptr nocapture)
declare i32 @reads() memory(read)
declare noalias ptr @malloc(i64)
declare i32 @setjmp(ptr) returns_twice
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; want: ret 1
define i32 @distinct_objects(ptr noalias %p) {
  store i32 1, ptr @a
  store i32 2, ptr @b
  store i32 3, ptr %p
  %ignored = call i32 @reads()
  %r = load i32, ptr @a
  ret i32 %r
}

; want: load
define i32 @alias_of_a_global() {
  store i32 1, ptr @a
  store i32 2, ptr @same_as_a
  %r = load i32, ptr @a
  ret i32 %r
}

; want: ret 1
define i32 @private_object(ptr %other) {
  %p = call ptr @malloc(i64 4)
  call void @look(ptr %p)
  store i32 1, ptr %p
  call void @anything()
  %q = load ptr, ptr %other
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

; want: load i32
define i32 @escaped() {
  %p = alloca i32
  call void @keep(ptr %p)
  store i32 1, ptr %p
  call void @anything()
  %r = load i32, ptr %p
  ret i32 %r
}

; want: load i32
define i32 @escaped_as_a_number(i64 %zero) {
  %p = alloca i32
  %number = ptrtoint ptr %p to i64
  %hidden = xor i64 %number, %zero
  %q = inttoptr i64 %hidden to ptr
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

; want: load i32
define i32 @second_return(ptr %buffer) {
entry:
  %p = call ptr @malloc(i64 4)
  store i32 1, ptr %p
  %again = call i32 @setjmp(ptr %buffer)
  %r = load i32, ptr %p
  store i32 2, ptr %p
  call void @anything()
  ret i32 %r
}

; want: load i32 %1
; want: load acquire
; want: load i32 @a
define i32 @volatile_and_atomic(ptr noalias %p, ptr noalias %flag) {
  store i32 1, ptr %p
  store i32 1, ptr @a
  %again = load volatile i32, ptr %p
  %ready = load atomic i32, ptr %flag acquire, align 4
  %r = load i32, ptr @a
  ret i32 %r
}

; want: store 18,
; want: store 0x101010101010101,
; not: load
define void @parts(ptr %p, ptr noalias %out) {
  store i32 305419896, ptr %p
  %top = getelementptr i8, ptr %p, i64 3
  %byte = load i8, ptr %top
  store i8 %byte, ptr %out
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 32, i1 false)
  %filled = load double, ptr %top
  store double %filled, ptr %out
  ret void
}

; The load moves into the branch that needs it.
; want: call @anything
; want: load i32
; want: phi i32 \[1, b0\]
define i32 @partly_redundant(i1 %c, ptr %p) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %call, label %join
call:
  call void @anything()
  br label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
}

; want: phi i32 \[1, b1\], \[2, b2\]
; not: load
define i32 @address_is_a_phi(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %then, label %else
then:
  store i32 1, ptr %p
  br label %join
else:
  store i32 2, ptr %q
  br label %join
join:
  %either = phi ptr [ %p, %then ], [ %q, %else ]
  %r = load i32, ptr %either
  ret i32 %r
}
