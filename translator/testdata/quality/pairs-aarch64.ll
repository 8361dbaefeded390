; Adjacent loads are paired, unless they are volatile.
; want: ldp x\d+, x\d+, \[x0, #8\]
; unwanted: ldp x\d+, x\d+, \[x1
target triple = "aarch64-linux-gnu"

define i64 @f(ptr %p, ptr %q) {
  %p1 = getelementptr i64, ptr %p, i64 1
  %p2 = getelementptr i64, ptr %p, i64 2
  %q1 = getelementptr i64, ptr %q, i64 1
  %a = load i64, ptr %p1
  %b = load i64, ptr %p2
  %c = load volatile i64, ptr %q
  %d = load volatile i64, ptr %q1
  %ab = xor i64 %a, %b
  %cd = xor i64 %c, %d
  %r = add i64 %ab, %cd
  ret i64 %r
}
