; Any carry that is not zero counts as one, and either step may carry out.
target triple = "x86_64-pc-linux-gnu"

define i32 @main() {
  %sum = call { i8, i64 } @llvm.x86.addcarry.64(i8 2, i64 -2, i64 1)
  %carry = extractvalue { i8, i64 } %sum, 0
  %zero = extractvalue { i8, i64 } %sum, 1
  %difference = call { i8, i32 } @llvm.x86.subborrow.32(i8 %carry, i32 3, i32 5)
  %borrow = extractvalue { i8, i32 } %difference, 0
  %minusThree = extractvalue { i8, i32 } %difference, 1
  %last = call { i8, i32 } @llvm.x86.addcarry.32(i8 %borrow, i32 %minusThree, i32 1)
  %none = extractvalue { i8, i32 } %last, 0
  %minusOne = extractvalue { i8, i32 } %last, 1
  %a = icmp ne i64 %zero, 0
  %b = icmp ne i8 %none, 0
  %c = icmp ne i32 %minusOne, -1
  %ab = or i1 %a, %b
  %wrong = or i1 %ab, %c
  %status = zext i1 %wrong to i32
  ret i32 %status
}
