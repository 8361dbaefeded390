; What the vectoriser makes of loops that leave early or keep their last match. Needs LLVM 22.

@input = global <4 x i32> <i32 1, i32 20, i32 3, i32 40>

define i32 @main() {
  %v = load volatile <4 x i32>, ptr @input
  %large = icmp ugt <4 x i32> %v, splat (i32 9)
  %none = icmp ugt <4 x i32> %v, splat (i32 99)
  %first = call i32 @llvm.experimental.cttz.elts(<4 x i1> %large, i1 false)
  %past = call i32 @llvm.experimental.cttz.elts(<4 x i1> %none, i1 false)
  %last = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %v, <4 x i1> %large, i32 7)
  %fallback = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %v, <4 x i1> %none, i32 7)
  %a = insertelement <4 x i32> poison, i32 %first, i32 0
  %b = insertelement <4 x i32> %a, i32 %past, i32 1
  %c = insertelement <4 x i32> %b, i32 %last, i32 2
  %scalars = insertelement <4 x i32> %c, i32 %fallback, i32 3
  %packed = call <4 x i32> @llvm.experimental.vector.compress(<4 x i32> %v, <4 x i1> %large, <4 x i32> <i32 5, i32 6, i32 7, i32 8>)
  %badScalars = icmp ne <4 x i32> %scalars, <i32 1, i32 4, i32 40, i32 7>
  %badPacked = icmp ne <4 x i32> %packed, <i32 20, i32 40, i32 7, i32 8>
  %bad = or <4 x i1> %badScalars, %badPacked
  %bits = bitcast <4 x i1> %bad to i4
  %status = zext i4 %bits to i32
  ret i32 %status
}
