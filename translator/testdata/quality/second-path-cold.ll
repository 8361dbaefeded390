; The second path is cold, by weights as __builtin_expect leaves them.
; want: \$111.* ret.*\$222
; unwanted: \$222.*\$111

define i32 @f(i32 %x, ptr %p) {
  %c = icmp ugt i32 %x, 9
  br i1 %c, label %first, label %second, !prof !0
first:
  store i32 111, ptr %p
  br label %done
second:
  store i32 222, ptr %p
  br label %done
done:
  ret i32 %x
}
!0 = !{!"branch_weights", !"expected", i32 2000, i32 1}
