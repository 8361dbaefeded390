// Package cross compares a function compiled by szc with the same function compiled by llc.
//
// # The problem
//
// Each operation must be right at each type, on the operands at which code tends to go wrong. That
// is tens of thousands of cases: too many to write out with their expected results, or to compile
// and link one by one. A failure must also point at one operation.
//
// # The method
//
// The cases are generated, and llc's code gives the expected results. Every case is a function
// `void @FN(ptr %out, ptr %in, ptr %peer)` that loads its operands from %in, does one operation, and
// stores the result in %out. For example, the body of the case add/i32 is:
//
//	%t1 = load i32, ptr %in, align 4
//	%t2 = getelementptr i8, ptr %in, i32 4
//	%t3 = load i32, ptr %t2, align 4
//	%r = add i32 %t1, %t3
//	store i32 %r, ptr %out, align 4
//
// A row is one content of the input buffer. A driver calls both compilers' versions on each row, and
// compares all of the output buffer and the bytes around it. The choice of rows keeps out poison and
// undefined behaviour, so the function needs no guards. A case that also defines @FN.peer gets it as
// %peer, from either compiler. A [Batch] of cases shares one module and one link.
//
// The files follow those steps:
//
//   - integer.go, float.go, cast.go, control.go, vector.go, memory.go, atomic.go and recent.go list the
//     operations, and operation.go makes cases of them. sse.go and neon.go make cases from C headers.
//   - values.go and floatformat.go choose the values of operands, and rows.go combines them.
//   - batch.go and compile.go build the cases, and driver.go runs them.
//   - compare.go and model.go judge the results.
package cross
