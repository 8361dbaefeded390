// Package ir is the translator's flat SSA form.
//
// A function is a few pointer-free slices that a worker reuses. A Value is an index in Insts, and
// never changes. Blocks are ranges of Code, so a pass edits a function by appending to Insts and
// listing the blocks again. It need not touch the instructions that it keeps.
package ir

// A Value names the instruction that defines it. Zero is no value.
type Value uint32

// A Block is an index in Func.Blocks. The entry is zero. It shares Value's type since
// instructions and the pool hold both.
type Block = Value

// A PoolIndex is an index in Func.Pool.
type PoolIndex uint32

// UndefinedLane in a shuffle's mask lets the lane be anything.
const UndefinedLane = ^Value(0)

// A Span is the part of Func.Code that a block takes.
type Span struct {
	Start, End   uint32
	IsLandingPad bool
}

// A StackSlot is a fixed part of the frame.
type StackSlot struct {
	Size, Align uint64
	Address     Value
	// ArrayBytes is, under the stack protector, the size of the largest array in it. That could overflow.
	ArrayBytes uint64
}

// InlineAsm is a template and its constraints, in LLVM's syntax.
type InlineAsm struct {
	Text, Constraints string
	Intel             bool
}

// A Func is the body of a function, or the constants behind an initializer.
type Func struct {
	Module *Module
	ID     GlobalID
	Insts  []Inst
	// Code lists the instructions of all blocks.
	Code   []Value
	Blocks []Span
	// Order lists the blocks to compile. Each comes after those that dominate it.
	Order []Block
	// Pool holds the lists of operands, blocks, attributes and shuffle masks.
	Pool []Value
	// Bytes holds the memory images of Data constants.
	Bytes  []byte
	Slots  []StackSlot
	Asms   []InlineAsm
	Source Source
	// NumParams counts the Params, which legalization may strew among other code. It is zero before that.
	NumParams int
	// Externs names the library routines that this and earlier functions call.
	Externs       Externs
	HasConstExprs bool
	// HasForwardUses is set when Code uses a value before it defines it, other than in a phi.
	HasForwardUses bool
	// HasStrictFloats is set if the function may change the rounding mode, or test for exceptions.
	HasStrictFloats bool
}

// Reserve makes room in an empty f for so many values.
func (f *Func) Reserve(values int) {
	f.Insts = make([]Inst, 0, values)
	f.Code = make([]Value, 0, values)
	f.Pool = make([]Value, 0, values)
}

// Reset empties f for another function, and keeps its memory.
func (f *Func) Reset(m *Module, id GlobalID) {
	f.Module, f.ID = m, id
	f.NumParams = 0
	f.HasConstExprs = false
	f.HasForwardUses = false
	f.HasStrictFloats = false
	f.Insts = append(f.Insts[:0], Inst{})
	f.Code = f.Code[:0]
	f.Blocks = f.Blocks[:0]
	f.Order = f.Order[:0]
	f.Pool = f.Pool[:0]
	f.Bytes = f.Bytes[:0]
	f.Slots = f.Slots[:0]
	f.Asms = f.Asms[:0]
	f.Source.Reset()
}

// Global is the declaration of f.
func (f *Func) Global() *Global { return &f.Module.Globals[f.ID] }

// TypeOf is the type of a value.
func (f *Func) TypeOf(v Value) Type { return f.Insts[v].Type }

// New adds an instruction that is in no block.
//
// The argument arrives in registers. Inlining would copy it whole through the stack, and so stall on store forwarding.
//
//go:noinline
func (f *Func) New(in Inst) Value {
	v, to := f.blank()
	to.copyFields(&in)
	return v
}

// Emit adds an instruction at the end of Code. Like New, it is faster as a call.
//
//go:noinline
func (f *Func) Emit(in Inst) Value {
	v, to := f.Append()
	to.copyFields(&in)
	return v
}

// Append is Emit for the hottest paths: it adds a Nop for the caller to fill in. The pointer is valid until another
// instruction is added.
func (f *Func) Append() (Value, *Inst) {
	v := Value(len(f.Insts))
	f.Code = append(f.Code, v)
	f.Insts = append(f.Insts, Inst{})
	return v, &f.Insts[len(f.Insts)-1]
}

func (f *Func) blank() (Value, *Inst) {
	v := len(f.Insts)
	f.Insts = append(f.Insts, Inst{})
	return Value(v), &f.Insts[v]
}

func (in *Inst) copyFields(from *Inst) {
	in.Op = from.Op
	in.aux = from.aux
	in.Flags = from.Flags
	in.Type = from.Type
	in.A = from.A
	in.B = from.B
	in.C = from.C
}

// NewList copies values to the pool and returns where they start.
func (f *Func) NewList(values ...Value) PoolIndex {
	f.Pool = append(f.Pool, values...)
	return PoolIndex(len(f.Pool) - len(values))
}

// List is the values of an instruction that has a list.
func (f *Func) List(in *Inst) []Value { return f.Pool[in.B : in.B+in.C] }

// Extras is what follows the list, one for each value: blocks or attributes.
func (f *Func) Extras(in *Inst) []Value { return f.Pool[in.B+in.C : in.B+2*in.C] }

// Mask is the lanes that a shuffle picks.
func (f *Func) Mask(in *Inst) []Value { return f.Pool[in.C:][:in.Type.Lanes()] }

// Image is the bytes of a Data, as they are in memory.
func (f *Func) Image(in *Inst) []byte { return f.Bytes[in.B : in.B+in.C] }

// BlockCode is the instructions of a block: phis first, a terminator last.
func (f *Func) BlockCode(b Block) []Value { return f.Code[f.Blocks[b].Start:f.Blocks[b].End] }

// Terminator is the last instruction of a block.
func (f *Func) Terminator(b Block) *Inst { return &f.Insts[f.Code[f.Blocks[b].End-1]] }

// LibraryCallee is the name of a call's callee, if it may be treated as the C library's function of
// that name. Otherwise it is empty.
func (f *Func) LibraryCallee(call *Inst) string {
	callee := &f.Insts[call.A]
	isDirect := callee.Op == Address && callee.AddressOffset() == 0
	if !isDirect || call.Flags&(Unwinds|MustTail) != 0 || call.IsNoBuiltin() {
		return ""
	}
	if g := f.GlobalAt(callee.Global()); !g.Defined {
		return g.Name
	}
	return ""
}

// Successors is the targets of a terminator, with duplicates. The result may point into buffer.
func (f *Func) Successors(in *Inst, buffer *[2]Block) []Block {
	// With the accessors, this would be too large to inline.
	switch in.Op {
	case Jump:
		buffer[0] = in.B
		return buffer[:1]
	case Branch, InvokeJump:
		buffer[0], buffer[1] = in.B, in.C
		return buffer[:]
	case Switch:
		return f.Pool[in.B+in.C : in.B+2*in.C+1]
	case IndirectJump, AsmJump:
		return f.List(in)
	}
	return nil
}
