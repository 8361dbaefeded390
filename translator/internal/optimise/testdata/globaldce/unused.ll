; passes: inline,globaldce
$pair = comdat any
@table = internal constant ptr @only_in_dead_table
@llvm.used = appending global [1 x ptr] [ptr @marked_used], section "llvm.metadata"

; It is never decoded, or it would be refused.
; gone
define internal void @dead() gc "shadow-stack" {
  ret void
}

; gone
define internal void @only_in_dead_table() {
  ret void
}

; want: ret
define internal void @marked_used() {
  ret void
}

; gone
define linkonce_odr i32 @inlined() {
  ret i32 1
}

; gone
define available_externally i32 @copy() {
  ret i32 2
}

; want: ret
define linkonce_odr void @called() noinline comdat($pair) {
  ret void
}

; want: ret
define linkonce_odr void @in_the_same_comdat() comdat($pair) {
  ret void
}

; want: add i32 1, 2
define weak_odr i32 @root() {
  call void @called()
  %a = call i32 @inlined()
  %b = call i32 @copy()
  %v = add i32 %a, %b
  ret i32 %v
}
