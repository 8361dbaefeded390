; A function takes the address of another's block, as inlining can leave it.

define i32 @jump(ptr %to) {
entry:
  indirectbr ptr %to, [label %bad, label %good]
bad:
  ret i32 1
good:
  %status = phi i32 [ 0, %entry ]
  ret i32 %status
}

define i32 @main() {
  %status = call i32 @jump(ptr blockaddress(@jump, %good))
  ret i32 %status
}
