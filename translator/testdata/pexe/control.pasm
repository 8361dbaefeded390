declare i32 llvm.nacl.setjmp i32
declare void llvm.nacl.longjmp i32 i32
declare i32 llvm.stacksave
declare void llvm.stackrestore i32
declare void llvm.trap

; The phis swap, and name values that come later.
func i32 fibonacci n
  br loop
loop:
  i = phi 0 entry next loop
  a = phi 0 entry b loop
  b = phi 1 entry sum loop
  sum = add a b
  next = add i 1
  more:i1 = ult i n
  br loop done more
done:
  ret a

; A block comes before the one that defines what it uses, and one is never reached.
func i32 backwards n
  br define
use:
  merged = phi doubled define 7 dead
  result = add doubled merged
  ret result
dead:
  call @llvm.trap
  br use
define:
  doubled = add n n
  br use

func i32 choose x:i64
  switch x other -1 done 0x100000000 done 0 small
small:
  short:i8 = trunc 0x1ff
  switch short other -1 done
other:
  br done
done:
  result = phi 1 entry 1 entry 2 small 3 other
  ret result

func void escape buffer value
  call @llvm.nacl.longjmp buffer value
  unreachable

; What was computed before the setjmp is still there each time that it returns.
func i32 twice n
  buffer = alloca 1024 8
  before = mul n 3
  returned = call @llvm.nacl.setjmp buffer
  switch returned done 0 first 1 second
first:
  x = call @fibonacci n
  y = call @fibonacci 5
  z = call @fibonacci 4
  call @check x 55
  call @check y 5
  call @check z 3
  call @escape buffer 0
  unreachable
second:
  call @escape buffer 12
  unreachable
done:
  sum = add before returned
  ret sum

; Without the stackrestore, this takes 4 GB.
func void stack size
  aligned = alloca 1 64
  low = and aligned 63
  call @check low 0
  br loop
loop:
  i = phi 0 entry next loop
  saved = call @llvm.stacksave
  room = alloca size 32
  store i room
  misaligned = and room 31
  call @check misaligned 0
  call @llvm.stackrestore saved
  next = add i 1
  more:i1 = ult next 4000
  br loop done more
done:
  ret

func void test
  tenth = call @fibonacci 10
  call @check tenth 55
  fourfold = call @backwards 3
  call @check fourfold 12
  a = call @choose 0x100000000:i64
  call @check a 1
  b = call @choose 0:i64
  call @check b 2
  c = call @choose 0xffffffff:i64
  call @check c 3
  sum = call @twice 10
  call @check sum 42
  call @stack 1000000
  ; C lets a call through a pointer disagree with the function.
  surplus = icall @fibonacci 6 1.5:f64
  call @check surplus 8
  ret
