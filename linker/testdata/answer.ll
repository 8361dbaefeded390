; The test puts each side's exit status in place of ANSWER.
@state = global i32 0
define i32 @answer() { ret i32 ANSWER }
define i32 @main() {
  %n = call i32 @answer()
  ret i32 %n
}
