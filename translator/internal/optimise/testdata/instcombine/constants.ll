; passes: instcombine

; want: store bytes\(0100000000000000feffffffffffffff\)
; want: store -3
; want: store 0x1
define void @wide(ptr %p) {
  %square = mul i128 18446744073709551615, 18446744073709551615
  store i128 %square, ptr %p
  %quotient = sdiv i128 -7, 2
  %low = trunc i128 %quotient to i32
  store i32 %low, ptr %p
  %less = icmp slt i128 %square, 0
  store i1 %less, ptr %p
  ret void
}

; want: store bytes\(0900030000000200\)
; want: store 3,
; want: store 0x0,
; want: store 562949953617929,
define void @vectors(ptr %p) {
  %sum = add <4 x i16> <i16 1, i16 2, i16 -1, i16 4>, <i16 1, i16 1, i16 1, i16 1>
  %picked = shufflevector <4 x i16> %sum, <4 x i16> zeroinitializer, <4 x i32> <i32 3, i32 1, i32 4, i32 0>
  %v = insertelement <4 x i16> %picked, i16 9, i32 0
  store <4 x i16> %v, ptr %p
  %lane = extractelement <4 x i16> %v, i32 1
  store i16 %lane, ptr %p
  %mask = icmp ugt <4 x i16> %v, <i16 2, i16 2, i16 2, i16 2>
  %bit = extractelement <4 x i1> %mask, i32 3
  store i1 %bit, ptr %p
  %bits = bitcast <4 x i16> %v to i64
  store i64 %bits, ptr %p
  ret void
}

; want: store -128,
; want: store 0x1,
; want: store 0x0,
; want: store 35,
; want: store 0xc000000000000000,
; want: store 0x401c000000000000,
; not: intrinsic
define void @intrinsics(ptr %p) {
  %signed = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 64, i8 2)
  %product = extractvalue { i8, i1 } %signed, 0
  store i8 %product, ptr %p
  %overflows = extractvalue { i8, i1 } %signed, 1
  store i1 %overflows, ptr %p
  %unsigned = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 64, i8 2)
  %carries = extractvalue { i8, i1 } %unsigned, 1
  store i1 %carries, ptr %p
  %middle = call i8 @llvm.fshl.i8(i8 18, i8 52, i8 12)
  store i8 %middle, ptr %p
  %floor = call double @llvm.floor.f64(double -1.5)
  store double %floor, ptr %p
  %seven = call double @llvm.fmuladd.f64(double 2.0, double 3.0, double 1.0)
  store double %seven, ptr %p
  ret void
}

; Machines differ in the NaN that they make, and in whether they fuse a product.
; want: fdiv
; want: fmuladd
define void @left_to_the_machine(ptr %p) {
  %nan = fdiv double 0.0, 0.0
  store double %nan, ptr %p
  %error = call double @llvm.fmuladd.f64(double 0.1, double 10.0, double -1.0)
  store double %error, ptr %p
  ret void
}

; want: shufflevector <4 x i32> %1, zero, \[2 2 0 3\]
; not: \[3 2 1 0\]
define <4 x i32> @two_shuffles(<4 x i32> %v) {
  %reversed = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = shufflevector <4 x i32> %reversed, <4 x i32> poison, <4 x i32> <i32 1, i32 1, i32 3, i32 0>
  ret <4 x i32> %r
}

; want: shufflevector <4 x i32> %\d+, zero, \[0 0 0 0\]
define <4 x i32> @splat(i32 %x) {
  %a = insertelement <4 x i32> poison, i32 %x, i32 0
  %b = insertelement <4 x i32> %a, i32 %x, i32 1
  %c = insertelement <4 x i32> %b, i32 %x, i32 2
  %d = insertelement <4 x i32> %c, i32 %x, i32 3
  ret <4 x i32> %d
}

; not: shufflevector
define <4 x i32> @one_lane_stays(<4 x i32> %v, i32 %x) {
  %a = insertelement <4 x i32> %v, i32 %x, i32 0
  %b = insertelement <4 x i32> %a, i32 %x, i32 1
  %c = insertelement <4 x i32> %b, i32 %x, i32 2
  %d = insertelement <4 x i32> %c, i32 %x, i32 2
  ret <4 x i32> %d
}

; want: shufflevector <2 x f64> %2, %1, \[1 2\]
; not: element
define <2 x double> @lanes_of_two(<2 x double> %v, <2 x double> %w) {
  %x = extractelement <2 x double> %w, i32 1
  %y = extractelement <2 x double> %v, i32 0
  %a = insertelement <2 x double> poison, double %x, i32 0
  %b = insertelement <2 x double> %a, double %y, i32 1
  ret <2 x double> %b
}
