; Data, asm and a function for x86-32, which narrow.cpp checks.
target triple = "i686-unknown-linux-gnu"

module asm ".text"
module asm ".globl from_asm"
module asm "from_asm: call 1f"
module asm "1: popl %ecx"
module asm "2: addl $_GLOBAL_OFFSET_TABLE_+(2b-1b), %ecx"
module asm "movl second@GOTOFF+4(%ecx), %eax"
module asm "addl inner@GOTOFF+4(%ecx), %eax"
module asm "ret"
module asm ".data"
module asm ".long 0"
module asm "second: .long 0, 3000000"
module asm ".globl asm_pointer"
module asm "asm_pointer: .long second+4"

@first = private global i32 0
@table = private global [2 x i32] [i32 0, i32 1]
@inner = internal global [2 x i32] [i32 0, i32 4000000]
@own = internal thread_local(localexec) global i32 200
@outside = external global i32
@theirs = external thread_local global i32
@theirsNearby = external thread_local(initialexec) global i32
@_ZTIi = external constant ptr

%mixed = type { i8, ptr, i64, ptr, ptr }
@mixed = global %mixed { i8 1, ptr getelementptr (i8, ptr @table, i32 4), i64 5,
                         ptr getelementptr (i32, ptr @outside, i32 -1), ptr @catcher }
@distance = constant i32 sub (i32 ptrtoint (ptr @outside to i32), i32 ptrtoint (ptr @distance to i32))
@wrapped = alias i32, inttoptr (i32 add (i32 ptrtoint (ptr getelementptr (i8, ptr @inner, i32 8) to i32), i32 -4) to ptr)
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

declare void @start()
declare void @thrower()
declare i32 @from_asm()
declare i32 @__gxx_personality_v0(...)

; Adds up a value from each way of addressing, and then the selector of what it catches.
define i32 @catcher() personality ptr @__gxx_personality_v0 {
  %a = load i32, ptr getelementptr (i32, ptr @table, i32 1)
  %b = load i32, ptr @outside
  %c = load i32, ptr @own
  %d = load i32, ptr @theirs
  %e = load i32, ptr @theirsNearby
  %f = call i32 @from_asm()
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %ef = add i32 %e, %f
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %ef
  invoke void @thrower() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr @_ZTIi
  %selector = extractvalue { ptr, i32 } %caught, 1
  %total = add i32 %sum, %selector
  ret i32 %total
done:
  ret i32 0
}
