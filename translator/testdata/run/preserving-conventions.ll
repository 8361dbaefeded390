; A preserve_most or preserve_all function keeps the registers that C's may destroy.
target triple = "x86_64-pc-linux-gnu"

define preserve_allcc void @destroy() {
  call void asm sideeffect "xorl %esi, %esi; xorl %r9d, %r9d; xorps %xmm3, %xmm3", "~{rsi},~{r9},~{xmm3}"()
  ret void
}

define i32 @main() {
  %status = call i32 asm sideeffect "movl $$5, %esi; movl $$6, %r9d; movd %esi, %xmm3; call ${1:P}; movd %xmm3, %eax; addl %esi, %eax; addl %r9d, %eax; subl $$16, %eax", "={ax},X,~{rsi},~{r9},~{r11},~{xmm3}"(ptr @destroy)
  ret i32 %status
}
