; A loop steps its pointer in the load, and tests a bit without the flags.
; want: ldrb w\d+, \[x\d+\], #1 tbn?z w\d+, #3
; unwanted: cmp|tst| add 
target triple = "aarch64-linux-gnu"

define ptr @f(ptr %start) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %byte = load i8, ptr %p
  %next = getelementptr i8, ptr %p, i64 1
  %bit = and i8 %byte, 8
  %again = icmp eq i8 %bit, 0
  br i1 %again, label %loop, label %done
done:
  ret ptr %next
}
