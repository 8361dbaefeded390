; A preserve_all function keeps the registers that C's may destroy, and all of those whose low halves C's keeps.
target triple = "aarch64-linux-gnu"

define void @plain() {
  call void asm sideeffect "mov x10, 0; movi v9.2d, 0; movi v20.2d, 0", "~{x10},~{v9},~{v20}"()
  ret void
}

define preserve_allcc void @destroy() {
  call void @plain()
  ret void
}

define i32 @main() {
  %status = call i32 asm sideeffect "mov x10, 5; dup v9.2d, x10; dup v20.2d, x10; bl $1; add v9.2d, v9.2d, v20.2d; mov x0, v9.d[1]; add w0, w0, w10; sub w0, w0, 15", "={w0},S,~{x10},~{v9},~{v20},~{lr}"(ptr @destroy)
  ret i32 %status
}
