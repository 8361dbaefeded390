; Constant expressions: nested, within aggregates and vectors, and in phis with repeated edges.
target triple = "x86_64-pc-linux-gnu"

@bytes = global [64 x i8] zeroinitializer

define i64 @throughSwitch(i32 %k) {
entry:
  switch i32 %k, label %other [ i32 1, label %join  i32 2, label %join ]
other:
  br label %join
join:
  %r = phi i64 [ xor (i64 add (i64 ptrtoint (ptr @bytes to i64), i64 8), i64 -1), %entry ], [ xor (i64 add (i64 ptrtoint (ptr @bytes to i64), i64 8), i64 -1), %entry ], [ sub (i64 3, i64 ptrtoint (ptr @bytes to i64)), %other ]
  ret i64 %r
}

define { i64, <2 x ptr> } @within() {
  ret { i64, <2 x ptr> } { i64 add (i64 ptrtoint (ptr @bytes to i64), i64 1), <2 x ptr> <ptr null, ptr getelementptr (i8, ptr @bytes, i64 5)> }
}

define i32 @main() {
  %one = call i64 @throughSwitch(i32 1)
  %two = call i64 @throughSwitch(i32 2)
  %three = call i64 @throughSwitch(i32 3)
  %both = call { i64, <2 x ptr> } @within()
  %plusOne = extractvalue { i64, <2 x ptr> } %both, 0
  %pointers = extractvalue { i64, <2 x ptr> } %both, 1
  %second = extractelement <2 x ptr> %pointers, i32 1
  %plusFive = ptrtoint ptr %second to i64
  ; With the address as A, these are -A-9, -A-9, 3-A, A+1 and A+5.
  %a = add i64 %one, %plusOne
  %b = add i64 %two, %plusFive
  %c = add i64 %three, %plusOne
  %goodA = icmp eq i64 %a, -8
  %goodB = icmp eq i64 %b, -4
  %goodC = icmp eq i64 %c, 4
  %goodAB = and i1 %goodA, %goodB
  %good = and i1 %goodAB, %goodC
  %status = select i1 %good, i32 0, i32 1
  ret i32 %status
}
