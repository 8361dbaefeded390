; passes: instcombine
declare double @llvm.experimental.constrained.fdiv.f64(double, double, metadata, metadata)

; want: fmul f32 %1, 0x3e800000
; not: f64
define float @promoted(float %x) {
  %wide = fpext float %x to double
  %product = fmul double %wide, 0.25
  %r = fptrunc double %product to float
  ret float %r
}

; A tenth is no float, and a third has no exact reciprocal.
; want: fmul f64
; want: fdiv f32
define float @inexact(float %x) {
  %wide = fpext float %x to double
  %product = fmul double %wide, 0.1
  %narrow = fptrunc double %product to float
  %r = fdiv float %narrow, 3.0
  ret float %r
}

; These are no identities for a negative zero, an infinity or a NaN.
; want: fadd
; want: fsub
; want: fmul
define double @not_identities(double %x) {
  %a = fadd double %x, 0.0
  %b = fsub double %a, %a
  %r = fmul double %b, 0.0
  ret double %r
}

; want: fdiv
define double @rounding_mode() strictfp {
  %r = call double @llvm.experimental.constrained.fdiv.f64(
      double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %r
}
