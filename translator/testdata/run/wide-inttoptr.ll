; An initializer may narrow a constant of several words to a pointer.
@doorbell = global ptr inttoptr (i128 4660 to ptr)
@wrapped = global { i8, ptr } { i8 1, ptr inttoptr (i200 u0x70000000000001234 to ptr) }

define i32 @main() {
  %p = load volatile ptr, ptr @doorbell
  %q = load volatile ptr, ptr getelementptr ({ i8, ptr }, ptr @wrapped, i32 0, i32 1)
  %pWrong = icmp ne ptr %p, inttoptr (i32 4660 to ptr)
  %qWrong = icmp ne ptr %q, %p
  %wrong = or i1 %pWrong, %qWrong
  %status = zext i1 %wrong to i32
  ret i32 %status
}
