; A factor that repeats one lane, of a vector or a scalar, on either side of a product.
@floats = global <4 x float> <float 2.0, float 3.0, float 5.0, float 7.0>
@doubles = global <2 x double> <double 11.0, double 13.0>

define i32 @main() {
  %f = load volatile <4 x float>, ptr @floats
  %d = load volatile <2 x double>, ptr @doubles
  %fives = shufflevector <4 x float> %f, <4 x float> poison, <4 x i32> <i32 2, i32 2, i32 2, i32 2>
  %threes = shufflevector <4 x float> %f, <4 x float> poison, <4 x i32> <i32 1, i32 1, i32 1, i32 1>
  %a = fmul <4 x float> %fives, %f
  %b = call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %f, <4 x float> %threes, <4 x float> %a)
  %last = extractelement <4 x float> %b, i32 3 ; 5*7 + 7*3
  %scalar = fpext float %last to double
  %one = insertelement <2 x double> poison, double %scalar, i32 0
  %both = shufflevector <2 x double> %one, <2 x double> poison, <2 x i32> zeroinitializer
  %thirteens = shufflevector <2 x double> %d, <2 x double> poison, <2 x i32> <i32 1, i32 1>
  %c = fmul <2 x double> %d, %both
  %negated = fneg <2 x double> %d
  %e = call <2 x double> @llvm.fmuladd.v2f64(<2 x double> %thirteens, <2 x double> %negated, <2 x double> %c)
  %first = extractelement <2 x double> %e, i32 0 ; 11*56 - 13*11
  %wrong = fcmp une double %first, 473.0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
