; The path that returns at once saves no register.
; want: f: .*testq.* j[a-z]+ .*pushq
; unwanted: pushq.*test
target triple = "x86_64-unknown-linux-gnu"

declare void @g(ptr)

define i32 @f(ptr %p, i32 %n) {
  %none = icmp eq ptr %p, null
  br i1 %none, label %done, label %slow
slow:
  call void @g(ptr %p)
  call void @g(ptr %p)
  br label %done
done:
  %result = phi i32 [0, %0], [%n, %slow]
  ret i32 %result
}
