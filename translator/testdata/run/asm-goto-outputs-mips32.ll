; An output of asm goto holds on every way out of it: in a block that has another edge, through a phi's
; stub, and on each iteration of a loop that the asm can leave.
target triple = "mipsel-linux-gnu"

@numbers = global [3 x i32] [i32 1, i32 2, i32 4]

declare i32 @abs(i32)

define i32 @join(i32 %jumps) {
  %x = callbr i32 asm "li $0, 42; bnez $1, ${2:l}", "=&r,r,!i"(i32 %jumps) to label %on [label %out]
on:
  call i32 @abs(i32 7)
  br label %out
out:
  ret i32 %x
}

define i32 @stub(i32 %jumps) {
entry:
  %x = callbr i32 asm "li $0, 42; bnez $1, ${2:l}", "=&r,r,!i"(i32 %jumps) to label %on [label %out]
on:
  br label %out
out:
  %y = phi i32 [ 100, %entry ], [ 200, %on ]
  %sum = add i32 %x, %y
  ret i32 %sum
}

define i32 @loop() {
entry:
  br label %next
next:
  %i = phi i32 [ 0, %entry ], [ %j, %on ]
  %sum = phi i32 [ 0, %entry ], [ %more, %on ]
  %at = getelementptr i32, ptr @numbers, i32 %i
  %x = callbr i32 asm "lw $0, 0($1); bltz $0, ${2:l}", "=&r,r,!i"(ptr %at) to label %on [label %fault]
on:
  %flipped = xor i32 %x, 8
  %more = add i32 %sum, %flipped
  %j = add i32 %i, 1
  %again = icmp ult i32 %j, 3
  br i1 %again, label %next, label %done
fault:
  ret i32 -1
done:
  ret i32 %more
}

define i32 @main() {
  %a = call i32 @join(i32 0)
  %b = call i32 @join(i32 1)
  %c = call i32 @stub(i32 1)
  %d = call i32 @loop()
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %all = add i32 %ab, %cd
  %wrong = icmp ne i32 %all, 257
  %status = zext i1 %wrong to i32
  ret i32 %status
}
