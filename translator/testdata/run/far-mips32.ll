; Branches, tables, slots and statics that are beyond the reach of one instruction.
target triple = "mipsel-linux-gnu"

@static = internal global [100000 x i32] zeroinitializer

; Each test is more than 128 KiB from where it leads, and so is the table. The loop goes as far back.
define i32 @far(i32 %n, double %x) {
entry:
  br label %again
again:
  %lap = phi i32 [ 0, %entry ], [ %nextLap, %done ]
  %same = icmp eq i32 %n, %lap
  br i1 %same, label %done, label %second
second:
  %negative = icmp slt i32 %n, 0
  br i1 %negative, label %done, label %third
third:
  %large = fcmp ogt double %x, 100.0
  br i1 %large, label %done, label %dispatch
dispatch:
  switch i32 %n, label %filler [ i32 2, label %two  i32 4, label %four  i32 6, label %done  i32 8, label %eight ]
filler:
  call void asm sideeffect ".rept 33000; nop; .endr", ""()
  br label %two
two:
  br label %done
four:
  br label %done
eight:
  br label %done
done:
  %r = phi i32 [ 1000, %again ], [ -1, %second ], [ 100, %third ], [ 6, %dispatch ], [ 2, %two ], [ 4, %four ],
               [ 8, %eight ]
  %nextLap = add i32 %lap, 1
  %repeats = icmp ult i32 %nextLap, 2
  br i1 %repeats, label %again, label %out
out:
  ret i32 %r
}

; A leaf has its return address nowhere but in the register that a long branch borrows.
define i32 @leaf(i32 %n, ptr %p) {
entry:
  %skips = icmp sgt i32 %n, 0
  br i1 %skips, label %out, label %long
long:
  call void @llvm.memset.inline(ptr align 4 %p, i8 1, i32 140000, i1 false)
  %more = icmp eq i32 %n, 0
  br i1 %more, label %out, label %other
other:
  ret i32 5
out:
  ret i32 3
}

; Its last slot, its stack argument and the place of $gp are more than 64 KiB from the stack pointer.
define i32 @deep(i32, i32, i32, i32, i32 %onStack) {
  %first = alloca [700001 x i8]
  %second = alloca [70001 x i8]
  %end = getelementptr i8, ptr %second, i32 69990
  store volatile i8 5, ptr %first
  store volatile i32 %onStack, ptr %end, align 1
  %three = call i32 @leaf(i32 1, ptr null)
  %a = load volatile i8, ptr %first
  %b = load volatile i32, ptr %end, align 1
  %c = load volatile i32, ptr getelementptr (i32, ptr @static, i32 24576)
  %wide = zext i8 %a to i32
  %sum = add i32 %wide, %b
  %more = add i32 %sum, %three
  %all = add i32 %more, %c
  ret i32 %all
}

define i32 @main() {
  %five = call i32 @leaf(i32 -1, ptr @static)
  %deep = call i32 @deep(i32 0, i32 0, i32 0, i32 0, i32 37)
  br label %next
next:
  %n = phi i32 [ -1, %0 ], [ %later, %next ]
  %sum = phi i32 [ %five, %0 ], [ %more, %next ]
  %x = sitofp i32 %n to double
  %value = call i32 @far(i32 %n, double %x)
  %more = add i32 %sum, %value
  %later = add i32 %n, 1
  %again = icmp slt i32 %later, 103
  br i1 %again, label %next, label %done
done:
  ; -1 gives -1, 1 gives 1,000, 4, 6 and 8 give 18, the other 97 up to 100 give 2 each, and the last two 200.
  ; deep gives 45 and a word of ones.
  %all = add i32 %more, %deep
  %wrong = icmp ne i32 %all, 16844470
  %status = zext i1 %wrong to i32
  ret i32 %status
}
