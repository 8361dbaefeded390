// Package freestanding holds the runtime of a program for Hexagon, for which Debian has no libraries: start-up, a few
// system calls, and the routines that LLVM's code calls by itself. Every definition is weak, so a program's own wins.
package freestanding

import (
	"bytes"
	_ "embed" // for the sources
)

var (
	//go:embed c/start.c
	start []byte
	//go:embed c/memory.c
	memory []byte
	//go:embed c/divide.c
	divide []byte
	//go:embed c/float.c
	float []byte
	//go:embed c/frames.c
	frames []byte
)

// Flags are for clang. They suit every processor and kind of link, and keep a routine from becoming a call of itself.
var Flags = []string{"-O1", "-mv60", "-fPIC", "-ffreestanding", "-fno-builtin"}

// Source returns the whole runtime as one file of C.
func Source() []byte { return bytes.Join([][]byte{start, memory, divide, float, frames}, []byte("\n")) }
