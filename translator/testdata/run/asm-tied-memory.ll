; "+g" on a variable in memory: the input is stored in the memory of its output, whether it is a value or an address.

define i32 @main() {
  %first = alloca i32
  %second = alloca i32
  store i32 0, ptr %first
  call void asm sideeffect "", "=*imr,0"(ptr elementtype(i32) %first, i32 7)
  call void asm sideeffect "", "=*m,*0"(ptr elementtype(i32) %second, ptr elementtype(i32) %first)
  %got = load i32, ptr %second
  %status = sub i32 %got, 7
  ret i32 %status
}
