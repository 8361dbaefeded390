; A little of most things. It is translated, not run: it seeds the fuzzer and the checks of damaged input.

$inline = comdat any
%pair = type { i32, [3 x double] }

@text = private constant [6 x i8] c"hello\00"
@table = global { ptr, i64, <3 x i7> } { ptr @text, i64 ptrtoint (ptr @calls to i64), <3 x i7> <i7 1, i7 2, i7 3> }
@local = thread_local global x86_fp80 0xK3FFF8000000000000000
@other = alias i8, ptr @table
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 5, ptr @inline, ptr null }]

declare i32 @printf(ptr, ...)
declare void @take(ptr byval(%pair), i8 signext, <8 x float>, half)
declare i32 @__gxx_personality_v0(...)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare { i32, i1 } @llvm.smul.with.overflow.i32(i32, i32)
declare double @llvm.floor.f64(double)
declare i32 @llvm.vector.reduce.add.v8i32(<8 x i32>)
declare void @llvm.va_start.p0(ptr)

define linkonce_odr void @inline() comdat {
  ret void
}

define i32 @loop(ptr %array, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %odd ], [ %next, %body ]
  %sum = phi i32 [ 1, %entry ], [ %tripled, %odd ], [ %i, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = getelementptr %pair, ptr %array, i32 %i, i32 1, i32 2
  %x = load double, ptr %at
  %floor = call double @llvm.floor.f64(double %x)
  %k = fptosi double %floor to i32
  %next = add i32 %i, 1
  switch i32 %k, label %head [ i32 1, label %odd  i32 3, label %odd  i32 5, label %odd  i32 7, label %odd ]
odd:
  %checked = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %sum, i32 3)
  %tripled = extractvalue { i32, i1 } %checked, 0
  br label %head
done:
  ret i32 %sum
}

define i200 @wide(i200 %a, i24 %b, fp128 %c, ptr %p) {
  %x = sext i24 %b to i200
  %y = sdiv i200 %a, %x
  %z = fptoui fp128 %c to i200
  %s = shl i200 %y, %z
  %old = atomicrmw umax ptr %p, i16 9 seq_cst
  %swap = cmpxchg ptr %p, i64 1, i64 2 acquire monotonic
  ret i200 %s
}

define i32 @vectors(<8 x i16> %a, <8 x float> %b, i32 %lane) {
  %wide = zext <8 x i16> %a to <8 x i32>
  %less = fcmp olt <8 x float> %b, zeroinitializer
  %mixed = shufflevector <8 x i32> %wide, <8 x i32> poison, <8 x i32> <i32 7, i32 poison, i32 0, i32 1, i32 4, i32 4, i32 2, i32 3>
  %picked = select <8 x i1> %less, <8 x i32> %mixed, <8 x i32> %wide
  %changed = insertelement <8 x i32> %picked, i32 5, i32 %lane
  %total = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %changed)
  ret i32 %total
}

define void @calls(i64 %n, ...) personality ptr @__gxx_personality_v0 {
  %copy = alloca %pair, align 64
  %list = alloca i8, i64 %n
  call void @llvm.va_start.p0(ptr %list)
  %arg = va_arg ptr %list, ptr
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %arg, i64 32, i1 false)
  %long = load x86_fp80, ptr @local
  %count = call i32 (ptr, ...) @printf(ptr @text, x86_fp80 %long, i64 add (i64 ptrtoint (ptr @text to i64), i64 4))
  invoke void @take(ptr byval(%pair) %copy, i8 signext -1, <8 x float> zeroinitializer, half 1.0) to label %fine unwind label %pad
fine:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @table filter [1 x ptr] [ptr @text]
  resume { ptr, i32 } %caught
}
