; The clauses of the landing pad stay constants, though the same expression is expanded where code uses it.
; This is for LLVM 14, where a bitcast of a pointer is an expression.

@info = external global i32
declare void @throws(i64)
declare i32 @personality(...)
define void @f() personality i32 (...)* @personality {
  invoke void @throws(i64 xor (i64 ptrtoint (i32* @info to i64), i64 1)) to label %fine unwind label %pad
fine:
  ret void
pad:
  %e = landingpad { i8*, i32 } catch i8* bitcast (i32* @info to i8*) filter [1 x i8*] [i8* bitcast (i32* @info to i8*)]
  ret void
}
