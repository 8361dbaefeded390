; Branches, tables, constants and slots that are beyond the reach of one instruction.
target triple = "aarch64-linux-gnu"

@stack = global [40000000 x i8] zeroinitializer, align 16

; Each test and each constant is more than 1 MiB from where it leads.
define double @far(i32 %n, double %x) {
entry:
  %scaled = fmul double %x, 1.001
  %odd = trunc i32 %n to i1
  br i1 %odd, label %done, label %second
second:
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %third
third:
  %large = icmp sgt i32 %n, 100
  br i1 %large, label %done, label %dispatch
dispatch:
  switch i32 %n, label %filler [ i32 2, label %two  i32 4, label %four  i32 6, label %done  i32 8, label %eight ]
filler:
  call void asm sideeffect "b 1f; .skip 1100000; 1:", ""()
  br label %two
two:
  br label %done
four:
  br label %done
eight:
  br label %done
done:
  %r = phi double [ %scaled, %entry ], [ 0.0, %second ], [ 100.0, %third ], [ 6.0, %dispatch ], [ 2.0, %two ],
                  [ 4.0, %four ], [ 8.0, %eight ]
  ret double %r
}

; Its last slot and its stack argument are more than 16 MiB from the stack pointer.
define i64 @deep(i64, i64, i64, i64, i64, i64, i64, i64, i64 %onStack) {
  %first = alloca [17000001 x i8]
  %second = alloca [70001 x i8]
  %end = getelementptr i8, ptr %second, i64 69990
  store volatile i8 5, ptr %first
  store volatile i64 %onStack, ptr %end, align 1
  %a = load volatile i8, ptr %first
  %b = load volatile i64, ptr %end, align 1
  %wide = zext i8 %a to i64
  %sum = add i64 %wide, %b
  ret i64 %sum
}

define i32 @main() {
  %saved = call ptr @llvm.stacksave()
  call void @llvm.stackrestore(ptr getelementptr (i8, ptr @stack, i64 39990000))
  %deep = call i64 @deep(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 37)
  call void @llvm.stackrestore(ptr %saved)
  br label %next
next:
  %n = phi i32 [ 0, %0 ], [ %later, %next ]
  %sum = phi double [ 0.0, %0 ], [ %more, %next ]
  %value = call double @far(i32 %n, double 1000.0)
  %more = fadd double %sum, %value
  %later = add i32 %n, 1
  %again = icmp ult i32 %later, 103
  br i1 %again, label %next, label %done
done:
  ; 51 odd numbers give 1,001 each, 2 to 8 give 20, the 46 from 10 to 100 give 2 each, and 102 gives 100.
  %total = call i64 @llvm.lround.i64.f64(double %more)
  %all = add i64 %total, %deep
  %wrong = icmp ne i64 %all, 51305
  %status = zext i1 %wrong to i32
  ret i32 %status
}
