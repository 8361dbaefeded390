// Package translator turns an LLVM module into machine code.
package translator

import (
	"context"
	"errors"
)

// Level picks the recipe of passes.
type Level int

// The recipes.
const (
	O2 Level = iota
	Om1
)

// Options says how to translate. The zero value is -O2 on all cores.
type Options struct {
	Level Level
	// Threads is the number of workers: 0 means one for each core.
	Threads int
	// FunctionSections and DataSections give each definition a section of its own.
	FunctionSections, DataSections bool
}

// Skipped is a function that was left out, with the reason.
type Skipped struct {
	Symbol, Reason string
}

// Result is a finished translation.
type Result struct {
	Output  []byte
	Skipped []Skipped
}

// Translate compiles a module, given as bitcode or text.
func Translate(_ context.Context, _ []byte, _ Options) (*Result, error) {
	return nil, errors.New("the translator has no code generator yet")
}
