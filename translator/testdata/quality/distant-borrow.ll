; The borrow of a subtraction is found by its operands, however far away and in whichever order they stand.
; want: subq .* sbbq
; unwanted: cmp|set
target triple = "x86_64-linux-gnu"

define { i64, i64 } @f(i64 %a, i64 %b, i64 %x, i64 %y, ptr %p) {
  %low = sub i64 %a, %b
  %v1 = load volatile i64, ptr %p
  %v2 = load volatile i64, ptr %p
  %v3 = load volatile i64, ptr %p
  %v4 = load volatile i64, ptr %p
  %v5 = load volatile i64, ptr %p
  %v6 = load volatile i64, ptr %p
  %v7 = load volatile i64, ptr %p
  %v8 = load volatile i64, ptr %p
  %v9 = load volatile i64, ptr %p
  %borrows = icmp ugt i64 %b, %a
  %borrow = zext i1 %borrows to i64
  %lessened = sub i64 %x, %borrow
  %high = sub i64 %lessened, %y
  %first = insertvalue { i64, i64 } poison, i64 %low, 0
  %both = insertvalue { i64, i64 } %first, i64 %high, 1
  ret { i64, i64 } %both
}
