; A function that has them uses POPCNT, LZCNT and BMI.
; want: popcnt.*lzcnt.*blsr.*andn.*bzhi.*sarx.*rorx
; unwanted: bsr|notl|%cl

define i32 @f(i32 %a, i32 %b, i32 %n) "target-cpu"="x86-64-v3" {
  %count = call i32 @llvm.ctpop.i32(i32 %a)
  %zeros = call i32 @llvm.ctlz.i32(i32 %count, i1 false)
  %less = add i32 %zeros, -1
  %reset = and i32 %zeros, %less
  %inverse = xor i32 %b, -1
  %cleared = and i32 %reset, %inverse
  %high = shl i32 -1, %n
  %low = xor i32 %high, -1
  %field = and i32 %low, %cleared
  %shifted = ashr i32 %field, %b
  %rotated = call i32 @llvm.fshl.i32(i32 %shifted, i32 %shifted, i32 5)
  ret i32 %rotated
}
