; passes: inline

; Whichever of the two comes first, it gets the accessors of the other as well.
; not: @left|@right
define i32 @evaluate(ptr %node) {
  %v = call i32 @visit(ptr %node)
  ret i32 %v
}

; not: @left|@right
define i32 @visit(ptr %node) {
  %a = call ptr @left(ptr %node)
  %x = call i32 @evaluate(ptr %a)
  %b = call ptr @right(ptr %node)
  %y = call i32 @evaluate(ptr %b)
  %v = add i32 %x, %y
  ret i32 %v
}

; not: @left|@right
define i32 @walk(ptr %node) {
  %a = call ptr @left(ptr %node)
  %x = call i32 @step(ptr %a)
  %b = call ptr @right(ptr %node)
  %y = call i32 @step(ptr %b)
  %v = add i32 %x, %y
  ret i32 %v
}

; not: @left|@right
define i32 @step(ptr %node) {
  %v = call i32 @walk(ptr %node)
  ret i32 %v
}

define ptr @left(ptr %node) {
  %p = load ptr, ptr %node
  ret ptr %p
}
define ptr @right(ptr %node) {
  %field = getelementptr ptr, ptr %node, i64 1
  %p = load ptr, ptr %field
  ret ptr %p
}
