// Package jit builds functions while a program runs, and compiles them to machine code in microseconds. It works on
// Linux for x86-64 and AArch64, and needs no cgo, LLVM or C compiler.
//
// A [Module] holds routines. Each is built through a [Function], whose methods append instructions and return their
// results as a [Value]. [Module.Compile] makes a [Program], and [Func] gives a routine as a Go function:
//
//	m := jit.NewModule("example")
//	f := m.NewFunction("add", jit.Int32, jit.Int32, jit.Int32)
//	f.Return(f.Add(f.Param(0), f.Param(1)))
//	program, err := m.Compile()
//	...
//	defer program.Close()
//	add, err := jit.Func[func(x, y int32) int32](program, "add")
//
// # Types and operations
//
// Types are Go's bool and numbers, vectors of them, and an untyped [Pointer]. As in Go, an integer is signed or
// unsigned, both operands have the same type, and no conversion is implicit. Each operation works on scalars, and on
// vectors lane by lane. Arithmetic never traps, and gives the same result at every [Level] and on every host, unless
// its comment says otherwise. Which NaN a result is, though, is not specified.
//
// # Blocks and variables
//
// Code is a graph of [Block]s, which can be filled in any order. Each ends with one terminator, such as
// [Function.Branch] or [Function.Return]. A Value never changes, and can be used wherever every path has passed its
// definition. What changes, or depends on the path, is a [Variable]. The optimiser keeps those in registers.
//
// # The typed layer
//
// [Expr], [Var] and [Ptr] carry a type of Go, so that Go's compiler finds most mistakes. With [Function.If],
// [Function.While] and [For], a kernel reads like the code that it makes. The two layers mix freely.
//
// # Errors
//
// The methods that build return no errors. A module keeps the first mistake as an [Error] that names the caller's
// line, and [Module.Compile] returns it.
//
// Only one goroutine at a time may build a module. Different modules are independent.
package jit
