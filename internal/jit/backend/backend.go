// Package backend is how package jit reaches the translator, whose own packages it may not import.
//
// It has only data, and variables that package translator fills in when it is initialised. So a program that uses
// them must import that package too.
package backend

import (
	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/spare"
)

// Options is what a search for a fault may change, beside the recipes and features in a module.
type Options struct {
	// DisabledPasses are left out of each recipe: any of the optimiser's, and the optional ones of the back end.
	DisabledPasses []string
	// Verify checks the IR between passes, and proves each register allocation.
	Verify bool
}

// A Report counts what the optimiser has left in a routine.
type Report struct {
	Name                 string
	Slots, Loads, Stores int
}

// An Image is a module's code and constants, before they have an address.
type Image struct {
	Bytes   []byte
	Align   int
	Symbols []Symbol
	Relocs  []Reloc
	Reports []Report
}

// A Symbol is a place in an Image, or else a function outside it.
type Symbol struct {
	Name         string
	Offset, Size int
	IsDefined    bool
	// IsRoutine is set for the definition of a function, whose stack frame then has FrameBytes if that is known.
	IsRoutine  bool
	FrameBytes int
	// Link is that of the module's declaration.
	Link any
}

// A Reloc is a relocation of ELF, for the host. Symbol is an index in Image.Symbols.
type Reloc struct {
	Offset, Symbol int
	Type           uint32
	Addend         int64
}

var images spare.Pool[Image]

// NewImage has no code, and so many blank symbols.
func NewImage(symbols int) *Image {
	m := images.Get()
	m.Symbols = append(m.Symbols, make([]Symbol, symbols)...)
	return m
}

// Release gives up the image, whose buffers another will use.
func (m *Image) Release() {
	clear(m.Symbols) // their links would keep callbacks alive
	*m = Image{Bytes: m.Bytes[:0], Symbols: m.Symbols[:0], Relocs: m.Relocs[:0], Reports: m.Reports[:0]}
	images.Put(m)
}

// Reserve adds zeros to the end of the image, and returns their offset.
func (m *Image) Reserve(size, align int) int {
	align = max(align, 1)
	m.Align = max(m.Align, align)
	offset := (len(m.Bytes) + align - 1) &^ (align - 1)
	m.Bytes = append(m.Bytes, make([]byte, offset+size-len(m.Bytes))...)
	return offset
}

// Append adds bytes to the end of the image, and returns their offset.
func (m *Image) Append(bytes []byte, align int) int {
	offset := m.Reserve(0, align)
	m.Bytes = append(m.Bytes, bytes...)
	return offset
}

// The translator's functions. All are safe for concurrent use, and make code for the host.
var (
	// Compile makes the image of a module, each of whose routines has a Recipe.
	Compile func(*code.Module, Options) (*Image, error)
	// Object also makes the same code as a relocatable ELF file.
	Object func(*code.Module, Options) ([]byte, *Image, error)
	// OptionalPasses lists those that a recipe runs, in the order in which they first do.
	OptionalPasses func(*code.Recipe, Options) (optimiser, backEnd []string, err error)
	// Features applies a module's list to the host's. It returns all that are left, as LLVM's "target-features".
	Features func(list string) (string, error)
)
