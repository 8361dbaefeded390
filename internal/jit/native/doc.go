// Package native calls machine code of the C ABI from Go, and Go from that code, without cgo.
//
// Go's runtime can neither scan, move nor preempt the frames of code that it did not compile. So to the runtime a
// call is a system call: the goroutine's own stack stands still, the collector does not wait for it, and the scheduler
// gives its processor away if it takes long. The code runs on a stack of its own, outside the heap.
//
// A callback does not nest on that stack. It suspends the code, and returns to the loop in run.go, which leaves the
// system call, calls the Go function and resumes the code. So the goroutine's stack has only Go's frames, and a panic
// or runtime.Goexit unwinds it as usual. A fault returns to the same loop, from a signal handler in front of Go's.
//
//	signature.go  where each argument is, for Go and for C
//	bind.go       Go functions that call machine code
//	callback.go   machine code that calls Go functions
//	run.go        the loop, and the switch of stacks
//	stack.go      the stacks, and their pool
//	fault.go      the signal handler
//	library*.go   the routines that compiled code expects of a C library
//
// On AArch64, Go's signal handlers take the goroutine from x28 unless the program has cgo. The code must leave that
// register alone.
package native
