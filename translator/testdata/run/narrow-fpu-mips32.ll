; -mfp32 gives the feature -fp64, which on ARM would mean an FPU without doubles.
target triple = "mipsel-linux-gnu"

@x = global double 1.5

declare double @ldexp(double, i32)

define i32 @main() "target-features"="+mips32r2,-fp64" {
  %x = load volatile double, ptr @x
  %scaled = call double @ldexp(double %x, i32 2)
  %sum = fadd double %scaled, %x
  %isWrong = fcmp une double %sum, 7.5
  %status = zext i1 %isWrong to i32
  ret i32 %status
}
