; passes: libcalls
declare double @pow(double, double)
declare float @sqrtf(float)
declare ptr @strcpy(ptr, ptr)
declare i32 @isdigit(i32)
@word = constant [4 x i8] c"abc\00"
@unended = constant [3 x i8] c"abc"

; want: fmul f64
; want: fdiv f64
; want: @pow, %\d+, 0x4008
; want: @pow, %\d+, 0x4000
define double @powers(double %x) {
  %square = call double @pow(double %x, double 2.0)
  %inverse = call double @pow(double %square, double -1.0)
  %cube = call double @pow(double %inverse, double 3.0)
  %own = call double @pow(double %cube, double 2.0) nobuiltin
  ret double %own
}

; The second sets errno.
; want: @sqrtf, 0xc0800000
; want: ret 0x40000000
define float @roots() {
  %two = call float @sqrtf(float 4.0)
  %none = call float @sqrtf(float -4.0)
  ret float %two
}

; want: llvm.memcpy.* @word, 4
; want: @strcpy, %\d+, @unended
define void @strings(ptr %p) {
  call ptr @strcpy(ptr %p, ptr @word)
  call ptr @strcpy(ptr %p, ptr @unended)
  ret void
}

; want: icmp ult i1 %\d+, 10
define i32 @digit(i32 %c) {
  %v = call i32 @isdigit(i32 %c)
  ret i32 %v
}
