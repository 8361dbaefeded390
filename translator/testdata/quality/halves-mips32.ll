; Up to LLVM 19, a half is passed as the float of its value.
; want: mtc1 \$a1, \$f\d+ .*%call16\(__truncsfhf2\).* sh \$v0
; unwanted: sh \$a1
target triple = "mipsel-linux-gnu"

define void @put(ptr %p, half %value) {
  store half %value, ptr %p
  ret void
}
