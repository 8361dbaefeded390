; It names no target, and has one function that the translator refuses.
define i32 @answer() {
  ret i32 42
}

define ghccc void @refused() {
  ret void
}
