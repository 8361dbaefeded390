; AVX can broadcast from memory.
; want: vbroadcastss \S*\(.* vbroadcastsd \S*\(
; unwanted: vinsertf128|vpermil

define <8 x float> @floats(ptr %p) "target-features"="+avx" {
  %x = load float, ptr %p
  %first = insertelement <8 x float> poison, float %x, i32 0
  %r = shufflevector <8 x float> %first, <8 x float> poison, <8 x i32> zeroinitializer
  ret <8 x float> %r
}

define <4 x double> @doubles(ptr %p) "target-features"="+avx" {
  %x = load double, ptr %p
  %first = insertelement <4 x double> poison, double %x, i32 0
  %r = shufflevector <4 x double> %first, <4 x double> poison, <4 x i32> zeroinitializer
  ret <4 x double> %r
}
