; A step of a polynomial overwrites its factor, and needs neither a copy nor a negation.
; want: vroundps .* vfmsub213ps
; unwanted: vmovaps|vxorps|call

define <8 x float> @f(<8 x float> %x, <8 x float> %c, ptr %p) "target-cpu"="x86-64-v3" {
  %whole = call <8 x float> @llvm.floor(<8 x float> %x)
  %negated = fneg <8 x float> %c
  %r = call <8 x float> @llvm.fmuladd(<8 x float> %whole, <8 x float> %c, <8 x float> %negated)
  ret <8 x float> %r
}
