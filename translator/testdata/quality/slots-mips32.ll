; Delay slots are filled, the stack pointer moves once each way, and $gp is reloaded only where a use follows.
; want: addiu \$sp, \$sp, -(24|32) .* bne \S+ \S+ \S+ addiu .* jalr \$t9 [^n].* lw \$gp.* jalr \$t9 [^n].* jr \$ra addiu \$sp
; unwanted: lw \$gp.*lw \$gp|(\$sp, \$sp.*){3}
target triple = "mipsel-linux-gnu"

declare i32 @use(i32)

define i32 @f(ptr %p, i32 %n) {
entry:
  br label %next
next:
  %i = phi i32 [ 0, %entry ], [ %j, %next ]
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %j = add i32 %i, 1
  %again = icmp ne i32 %j, %n
  br i1 %again, label %next, label %done
done:
  %a = call i32 @use(i32 1)
  %b = call i32 @use(i32 %a)
  %sum = add i32 %b, 1
  ret i32 %sum
}
