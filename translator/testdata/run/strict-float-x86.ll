; Constrained operations follow the rounding mode, and comparisons name their predicate in metadata.

declare i32 @fesetround(i32)

define double @third(i32 %mode) strictfp {
  call i32 @fesetround(i32 %mode) strictfp
  %three = call double @llvm.experimental.constrained.sitofp.f64.i32(i32 3, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %r = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double %three, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %r
}

define i32 @main() strictfp {
  %down = call double @third(i32 1024) strictfp
  %up = call double @third(i32 2048) strictfp
  %less = call i1 @llvm.experimental.constrained.fcmps.f64(double %down, double %up, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %status = select i1 %less, i32 0, i32 1
  ret i32 %status
}
