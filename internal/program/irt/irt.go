// Package irt holds the runtime that makes a pexe a Linux program: start-up, and the interfaces of
// Native Client's integrated runtime (IRT). It is C for x86-32, ARM32 and MIPS32, on top of the system's C library.
package irt

import (
	"bytes"
	_ "embed" // for the sources
)

var (
	//go:embed c/common.c
	common []byte
	//go:embed c/numbers.c
	numbers []byte
	//go:embed c/clocks.c
	clocks []byte
	//go:embed c/files.c
	files []byte
	//go:embed c/memory.c
	memory []byte
	//go:embed c/threads.c
	threads []byte
	//go:embed c/start.c
	start []byte
)

// Flag is for the runtime's compiler. With it, sandboxed code can reach each function by a masked call.
const Flag = "-falign-functions=32"

// Source returns the whole runtime as one file of C. It defines main, which calls pexe_start.
func Source() []byte {
	return bytes.Join([][]byte{common, numbers, clocks, files, memory, threads, start}, []byte("\n"))
}
