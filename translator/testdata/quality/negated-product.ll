; A negated product is subtracted.
; want: subsd
; unwanted: xorp

define void @f(ptr %p, double %a, double %b) {
  %n = fneg double %a
  %r = call double @llvm.fmuladd.f64(double %n, double %b, double %a)
  store double %r, ptr %p
  ret void
}
