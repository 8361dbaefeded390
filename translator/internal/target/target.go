// Package target is the interface between the shared passes and the back end for one machine.
package target

import (
	"slices"
	"strings"

	"example.com/sz/translator/internal/cpu"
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
	Triple string
	// Accepts reports whether the target can compile a module with this triple.
	Accepts func(triple string) bool
	Layout  ir.Layout
	// Legal is for a function without features. LegalWith, if set, makes the one for any other.
	Legal     *legalize.Target
	LegalWith func(cpu.Features) *legalize.Target
	// Extensions is the attributes that change what is legal. LegalFor makes the one for a function with some of them.
	Extensions ir.FuncAttrs
	LegalFor   func(ir.FuncAttrs) *legalize.Target
	// Machine and MachineWith are like Legal and LegalWith.
	Machine     *mir.Machine
	MachineWith func(cpu.Features) *mir.Machine
	// Reservable is the register that ir.ReservesX28 takes from the allocators.
	Reservable mir.RegSet
	Object     *object.Machine
	Frames     unwind.Convention
	Debugging  Debugging
	Syntax     Syntax
	// NewBackend makes a Backend with buffers for functions of up to room IR values. If it optimizes,
	// only regalloc.Global can allocate its code.
	NewBackend func(room int, optimizes bool) Backend
}

// Debugging is what debug information needs to know of a target to say where variables are.
type Debugging struct {
	// Register is DWARF's number for one that holds a value of a class, if a debugger can read that.
	Register func(r mir.Reg, class mir.RegClass) (number uint16, isNamed bool)
	// TLSOffset is the relocation of a word for a variable's offset in its thread-local block, less TLSBias. Without
	// one, debuggers go by the symbol.
	TLSOffset uint32
	TLSBias   uint64
	// MovesUp and MovesDown are the most instructions that a pass after allocation moves a write across.
	MovesUp, MovesDown int
}

// Syntax is what the shared code needs to know of a target's assembly text.
type Syntax struct {
	// Comment starts a comment. At the start of a line, "#" does too on any target.
	Comment string
	// Opening is the directives that start a file, and Default those that undo what module asm may have changed.
	Opening, Default string
	// Jump is the mnemonic of a jump to a label.
	Jump string
	// Literals is the directive that places the constants of "ldr r0, =N", if the machine has those.
	Literals string
}

// IsSystemV reports whether a triple has one of the named architectures, the System V ABI and ELF objects.
func IsSystemV(triple string, names ...string) bool {
	name, system, _ := strings.Cut(triple, "-")
	others := [...]string{"windows", "mingw", "cygwin", "uefi", "apple", "darwin", "x32", "iamcu", "ilp32"}
	for _, foreign := range others {
		if strings.Contains(system, foreign) {
			return false
		}
	}
	return slices.Contains(names, name)
}

// A Backend makes the code of one function at a time, and keeps its buffers between them.
type Backend interface {
	// Select turns legal IR into machine instructions on virtual registers.
	Select(f *ir.Func, out *mir.Func)
	// Combine folds instructions whose results have one use into their users. uses has the number of
	// uses of each register.
	Combine(code *mir.Func, uses []uint32)
	// Tidy is the peephole pass after allocation. It picks shorter forms for the registers that were assigned.
	Tidy(code *mir.Func)
	// Snippets is the inline asm that Select found, with its operands filled in. The text may need
	// the frame's layout, so call it after allocation.
	Snippets() []string
	// Assemble encodes a snippet, if it is so simple that it needs no external assembler.
	Assemble(text string) (snippet Snippet, ok bool)
	// Encode lays out the frame and assembles the allocated instructions. assembled has an entry
	// for each snippet. The Code is valid until the next call.
	Encode(f *ir.Func, code *mir.Func, assembled []Snippet, listing bool) *Code
}

// A Selection is what a selector tells its emitter, besides the instructions.
type Selection struct {
	// OutgoingBytes and OutgoingAlign describe the area for the stack arguments of calls.
	OutgoingBytes, OutgoingAlign uint64
	// Preserved is the registers that the caller expects unchanged. The prologue saves those that the
	// function clobbers, and those in AlwaysSaved.
	Preserved, AlwaysSaved mir.RegSet
	// Incoming is the registers that hold arguments on entry.
	Incoming mir.RegSet
	// HasCalls is set if the function has a call or inline asm.
	HasCalls bool
	Handlers unwind.Exceptions
	// BlockLabels maps each block to the label that its blockaddress refers to.
	BlockLabels []mir.LabelID
	// SnippetTexts is the text of each inline asm statement.
	SnippetTexts []string
}

// A Snippet is inline asm as bytes.
type Snippet struct {
	Bytes []byte
	Align uint64
}

// Prefixes of the symbols that stand in a snippet for globals and labels, which the external assembler
// cannot see. A number follows.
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
	// Frame is the call frame program, and Unwinding the instructions for an index, if the target has one.
	Frame, Unwinding []byte
	// Exceptions is nil without landing pads.
	Exceptions *unwind.Exceptions
	// Labels is the offset of each label, or NoOffset.
	Labels []uint32
	// AddressLabels maps each IR block to the label that a blockaddress of it refers to.
	AddressLabels []mir.LabelID
	// SnippetOffsets is the offset of each snippet.
	SnippetOffsets []uint32
	Listing        []object.Line
	// Marks has the source positions, by ascending offset.
	Marks []ir.Mark
	// Data is set if the constants and jump tables are not in Bytes. It outlives the next call.
	Data *Data
	// BaseToCFA is the distance from what the offsets of slots count from, up to the canonical frame address.
	BaseToCFA int32

	// Statistics.
	FrameBytes, Instructions int
}

// Data is a function's read-only data, to which its code refers by an extern's Name.
type Data struct {
	Name  string
	Bytes []byte
	Align uint64
	// Relocs have no symbols. Their addends are offsets in the function.
	Relocs []object.Reloc
}

// A BlockReloc is a relocation for the address of a block in another function, which is its symbol.
type BlockReloc struct {
	object.Reloc
	Block ir.Block
}

// NoOffset is the offset of a label that is not bound.
const NoOffset = ^uint32(0)
