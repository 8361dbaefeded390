; passes: share-slots
declare void @use(ptr)
declare i32 @setjmp(ptr) returns_twice

; not: slot1
define void @one_after_another() {
  %a = alloca [64 x i8]
  %b = alloca i64
  call void @llvm.lifetime.start.p0(i64 64, ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(i64 64, ptr %a)
  call void @llvm.lifetime.start.p0(i64 8, ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(i64 8, ptr %b)
  ret void
}

; The life of b reaches around the loop.
; want: slot1
define void @around_a_loop() {
  %a = alloca i64
  %b = alloca i64
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(i64 8, ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(i64 8, ptr %a)
  call void @llvm.lifetime.start.p0(i64 8, ptr %b)
  call void @use(ptr %b)
  br label %loop
}

; want: slot1
define void @after_setjmp() {
  %a = alloca i64
  %b = alloca i64
  call void @llvm.lifetime.start.p0(i64 8, ptr %a)
  call i32 @setjmp(ptr %a)
  call void @llvm.lifetime.end.p0(i64 8, ptr %a)
  call void @llvm.lifetime.start.p0(i64 8, ptr %b)
  call void @use(ptr %b)
  ret void
}
