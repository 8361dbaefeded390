define void @f(ptr) {
  ; CALLS
  ret void
}
