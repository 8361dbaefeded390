; The static function has a convention that no target takes, so another object must define it.
define internal tailcc i32 @left() {
  ret i32 1
}

@pointer = global ptr null

define i32 @main() {
  store volatile ptr @left, ptr @pointer
  %function = load volatile ptr, ptr @pointer
  %status = call i32 %function()
  ret i32 %status
}
