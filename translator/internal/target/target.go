// Package target is what the shared passes ask of a machine.
package target

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/unwind"
)

// A Target is a few tables, and a Backend for each worker.
type Target struct {
	// Name is the value of -target.
	Name string
	// Triple is for the assembler of inline asm, when the module names none.
	Triple  string
	Accepts func(triple string) bool
	Layout  ir.Layout
	Legal   *legalize.Target
	Machine *mir.Machine
	Object  *object.Machine
	Frames  unwind.Convention
	// NewBackend makes one with room for functions of so many values. One that optimizes makes code
	// that only regalloc.Global takes.
	NewBackend func(room int, optimizes bool) Backend
}

// A Backend makes the code of one function at a time, and keeps its buffers between them.
type Backend interface {
	// Select turns legal IR into machine instructions on virtual registers.
	Select(f *ir.Func, out *mir.Func)
	// Combine merges instructions whose results have one use into their users. uses counts those.
	Combine(code *mir.Func, uses []uint32)
	// Tidy makes allocated instructions shorter, now that their registers are known.
	Tidy(code *mir.Func)
	// Snippets is the inline asm that Select met, with its operands filled in. It may need the
	// frame, so it comes after allocation.
	Snippets() []string
	// Assemble gives the bytes of a snippet, if it is so simple that it needs no assembler.
	Assemble(text string) (snippet Snippet, ok bool)
	// Encode lays out the frame and assembles the allocated instructions. assembled has an entry
	// for each snippet. The Code is valid until the next call.
	Encode(f *ir.Func, code *mir.Func, assembled []Snippet, listing bool) *Code
}

// A Snippet is inline asm as bytes.
type Snippet struct {
	Bytes []byte
	Align uint64
}

// Names by which a snippet refers to what its assembler cannot see. A number follows.
const (
	GlobalPlaceholder = "__sz_global_"
	LabelPlaceholder  = "__sz_label_"
)

// Code is a compiled function.
type Code struct {
	// Bytes is Size bytes of instructions, then the constants and jump tables that they use.
	Bytes []byte
	Size  uint32
	Align uint32
	// Relocs has global ids for symbols, and offsets from the function's start.
	Relocs      []object.Reloc
	BlockRelocs []BlockReloc
	// Frame is the call frame program.
	Frame []byte
	// Exceptions is nil without landing pads.
	Exceptions *unwind.Exceptions
	// Labels is the offset of each label, or NoOffset. AddressLabels maps each block to the label
	// that its address means.
	Labels        []uint32
	AddressLabels []uint32
	// SnippetOffsets is where each snippet went.
	SnippetOffsets []uint32
	Listing        []object.Line

	FrameBytes, Instructions, Spills, Reloads int
}

// A BlockUse is a relocation whose symbol is another function, and that means a block of it.
type BlockReloc struct {
	object.Reloc
	Block ir.Block
}

// NoOffset is the offset of a label that stands nowhere.
const NoOffset = ^uint32(0)
