; Blocks come before those that dominate them, and one cannot be reached.

define i32 @main(i32 %argc) {
entry:
  br label %first
last:
  %merged = phi i65 [ %doubled, %second ], [ %itself, %dead ]
  %narrow = trunc i65 %merged to i32
  %status = sub i32 %narrow, 2
  ret i32 %status
dead:
  %itself = add i65 %itself, 1
  br label %last
second:
  %doubled = add i65 %wide, %wide
  br label %last
first:
  %wide = zext i32 %argc to i65
  br label %second
}
