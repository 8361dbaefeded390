; A word at any address takes two loads, a static one addition less, and an extension or a product no instruction.
; want: lwl \S+ 3\(\$a0\) .*lwr \S+ 0\(\$a0\).* lb \S+ %lo\(static\).* madd\.d
; unwanted: lbu|seb|addiu \S+ \S+ %lo\(static|mul\.d
target triple = "mipsel-linux-gnu"

@static = internal global i8 1

define i32 @load(ptr %p) {
  %word = load i32, ptr %p, align 1
  %byte = load i8, ptr @static
  %wide = sext i8 %byte to i32
  %sum = add i32 %word, %wide
  ret i32 %sum
}

define double @product(double %a, double %b) {
  %square = fmul double %a, %a
  %sum = fadd double %square, %b
  ret double %sum
}
