; Definitions that leave no symbol, or no name at all.
@named = private global i32 0
@0 = private global i64 0
@1 = internal global i16 0
@format = private constant [12 x i8] c"a.ll %s %s\0A\00"
@side = private constant [5 x i8] c"SIDE\00"
@bump.name = private constant [5 x i8] c"bump\00"
@main.name = private constant [5 x i8] c"main\00"

declare i32 @printf(ptr, ...)

define private void @bump() {
  %side = alloca [5 x i8]
  store [5 x i8] c"SIDE\00", ptr %side
  call i32 (ptr, ...) @printf(ptr @format, ptr @bump.name, ptr %side)
  store i32 1, ptr @named
  store i64 2, ptr @0
  store i16 4, ptr @1
  ret void
}

define i32 @main() {
  call i32 (ptr, ...) @printf(ptr @format, ptr @main.name, ptr @side)
  call void @bump()
  %a = load i32, ptr @named
  %wide = load i64, ptr @0
  %b = trunc i64 %wide to i32
  %narrow = load i16, ptr @1
  %c = zext i16 %narrow to i32
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %status = sub i32 %abc, 7
  ret i32 %status
}
