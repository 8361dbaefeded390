; passes: instcombine

; want: add i8 %1, %2
; not: zext|trunc
define i8 @promoted(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %sum = add nsw i32 %x, %y
  %r = trunc i32 %sum to i8
  ret i8 %r
}

; The carry is wanted, so the sum stays wide.
; want: add i32
; want: lshr i32
define i8 @average(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %sum = add nsw i32 %x, %y
  %half = ashr i32 %sum, 1
  %r = trunc i32 %half to i8
  ret i8 %r
}

; want: icmp sge i1 %1, %2
; not: zext|xor
define i1 @extended_bool(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %int = zext i1 %less to i32
  %r = icmp eq i32 %int, 0
  ret i1 %r
}

; want: add i8 %1, -48
; want: icmp ult i1 %\d+, 10
; not: sext|and
define i1 @is_digit(i8 %c) {
  %x = sext i8 %c to i32
  %low = icmp sge i32 %x, 48
  %high = icmp sle i32 %x, 57
  %r = select i1 %low, i1 %high, i1 false
  ret i1 %r
}

; want: smin i32 %1, %2
; want: abs i32
; not: select
define i32 @min_and_abs(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %min = select i1 %less, i32 %a, i32 %b
  %negative = icmp slt i32 %min, 0
  %negated = sub nsw i32 0, %min
  %r = select i1 %negative, i32 %negated, i32 %min
  ret i32 %r
}

; want: rotl i32 %1, %2
define i32 @rotate(i32 %x, i32 %n) {
  %rest = sub i32 32, %n
  %up = shl i32 %x, %n
  %down = lshr i32 %x, %rest
  %r = or i32 %up, %down
  ret i32 %r
}

; want: ret 0x1
define i1 @no_signed_wrap(i32 %x) {
  %next = add nsw i32 %x, 1
  %r = icmp sgt i32 %next, %x
  ret i1 %r
}

; want: icmp
define i1 @may_wrap(i32 %x) {
  %next = add i32 %x, 1
  %r = icmp sgt i32 %next, %x
  ret i1 %r
}

; A frozen sum is some number, which may be less than x.
; want: icmp
define i1 @frozen(i32 %x) {
  %next = add nsw i32 %x, 1
  %frozen = freeze i32 %next
  %r = icmp sgt i32 %frozen, %x
  ret i1 %r
}

; want: sdiv i32 %1, 4
; want: ashr i64 %2, 3
; want: udiv i32 %1, 0
define void @divisions(i32 %x, i64 %bytes, ptr %p) {
  %rounds = sdiv i32 %x, 4
  %count = sdiv exact i64 %bytes, 8
  %traps = udiv i32 %x, 0
  store i32 %rounds, ptr %p
  store i64 %count, ptr %p
  store i32 %traps, ptr %p
  ret void
}

; want: ret 5
define i32 @bit_field(i32 %word) {
  %cleared = and i32 %word, -113
  %set = or i32 %cleared, 80
  %shifted = lshr i32 %set, 4
  %r = and i32 %shifted, 7
  ret i32 %r
}

; want: phi i1
; not: i8
define i1 @bool_variable(i1 %c, i1 %d) {
entry:
  br i1 %c, label %set, label %join
set:
  %byte = zext i1 %d to i8
  br label %join
join:
  %flag = phi i8 [ 0, %entry ], [ %byte, %set ]
  %r = trunc i8 %flag to i1
  ret i1 %r
}
