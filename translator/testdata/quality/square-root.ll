; The library's square root is the rare way.
; want: sqrtsd.*ret.*call
; unwanted: jmp "?sqrt

declare double @sqrt(double)
define double @f(double %a) {
  %r = tail call double @sqrt(double %a)
  ret double %r
}
