; A call of sqrt still sets errno for a negative number, and keeps the sign of zero.
@inputs = global [3 x double] [double 6.25, double -0.0, double -1.0]

declare double @sqrt(double)
declare float @sqrtf(float)
declare ptr @__errno_location()

define i32 @main() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  %a = load volatile double, ptr @inputs
  %b = load volatile double, ptr getelementptr (double, ptr @inputs, i32 1)
  %c = load volatile double, ptr getelementptr (double, ptr @inputs, i32 2)
  %rootA = call double @sqrt(double %a)
  %rootB = call double @sqrt(double %b)
  %before = load i32, ptr %errno
  %narrow = fptrunc double %c to float
  %rootC = call float @sqrtf(float %narrow)
  %after = load i32, ptr %errno
  %bitsB = bitcast double %rootB to i64
  %wrongA = fcmp une double %rootA, 2.5
  %wrongB = icmp ne i64 %bitsB, -9223372036854775808
  %wrongC = fcmp ord float %rootC, 0.0
  %change = sub i32 %after, %before
  %wrongErrno = icmp ne i32 %change, 33
  %ab = or i1 %wrongA, %wrongB
  %abc = or i1 %ab, %wrongC
  %wrong = or i1 %abc, %wrongErrno
  %status = zext i1 %wrong to i32
  ret i32 %status
}
