// Package ir is the translator's flat SSA form.
//
// A function is a few pointer-free slices that a worker reuses. A Value is an index in Insts, and
// never changes. Blocks are ranges of Code, so a pass edits a function by appending to Insts and
// listing the blocks again, and leaves alone what it has no business with.
package ir

import "encoding/binary"

// A Value names the instruction that gives it. Zero is no value.
type Value uint32

// A Block is an index in Func.Blocks. The entry is zero. It shares Value's type since
// instructions and the pool hold both.
type Block = Value

// UndefinedLane in a shuffle's mask lets the lane be anything.
const UndefinedLane = ^Value(0)

// An Inst is one instruction. Op tells what its fields mean.
type Inst struct {
	Op      Op
	Aux     uint8
	Flags   Flags
	Type    Type
	A, B, C Value
}

// Flags qualify an instruction.
type Flags uint16

// The flags.
const (
	ConstExpr    Flags = 1 << iota // a computation among the constants, in no block yet
	Volatile                       // a memory access that stays, in order
	Atomic                         // a memory access that cannot be split
	SeqCst                         // an atomic store that is also a fence
	Underaligned                   // an atomic access whose address may not be a multiple of its size
	Variadic                       // a call
	MustTail                       // a call
	Unwinds                        // a call that an InvokeJump follows
	ReturnsTwice                   // a call
	ResultZExt                     // a call whose callee extends its result with zeros
	Cleanup                        // a landing pad
	ZeroIsPoison                   // a count of zeros
	Exact                          // a division that leaves no remainder
	Tail                           // a call that does not use its caller's frame
	Aligned                        // a load from a multiple of 16
	FeedsPhi                       // an Add or Offset that is an operand of a phi, once simplified

	ResultInReg = Cleanup // a call whose result has the attribute inreg
	NoBuiltin   = Exact   // a call that stays one, whatever its callee is named
)

// MaxOdds is the Aux of a Branch that is all but always taken. 1 means all but never, and 0 unknown.
const MaxOdds = 255

// Bits is the value of a Const.
func (in *Inst) Bits() uint64 { return uint64(in.A) | uint64(in.B)<<32 }

// Signed is the value of an integer Const, sign-extended.
func (in *Inst) Signed() int64 {
	spare := uint(64 - in.Type.Bits())
	return int64(in.Bits()<<spare) >> spare
}

// AddressOffset is the offset of an Address from its global.
func (in *Inst) AddressOffset() int64 { return int64(in.B) | int64(in.C)<<32 }

// A Span is the part of Func.Code that a block takes.
type Span struct {
	Start, End   uint32
	IsLandingPad bool
}

// A StackSlot is a fixed part of the frame.
type StackSlot struct {
	Size, Align uint64
	Address     Value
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
	Code   []Value
	Blocks []Span
	// Order lists the blocks to compile. Each comes after those that dominate it.
	Order []Block
	Pool  []Value
	Bytes []byte
	Slots []StackSlot
	Asms  []InlineAsm
	// Externs names the library routines that this and earlier functions came to need.
	Externs       Externs
	HasConstExprs bool
	// HasForwardUses is set when Code uses a value before it defines it, other than in a phi.
	HasForwardUses bool
}

// Reserve makes room in an empty f for so many values.
func (f *Func) Reserve(values int) {
	f.Insts, f.Code, f.Pool = make([]Inst, 0, values), make([]Value, 0, values), make([]Value, 0, values)
}

// Reset empties f for another function, and keeps its memory.
func (f *Func) Reset(m *Module, id GlobalID) {
	f.Module, f.ID, f.HasConstExprs, f.HasForwardUses = m, id, false, false
	f.Insts = append(f.Insts[:0], Inst{})
	f.Code, f.Blocks, f.Order = f.Code[:0], f.Blocks[:0], f.Order[:0]
	f.Pool, f.Bytes, f.Slots, f.Asms = f.Pool[:0], f.Bytes[:0], f.Slots[:0], f.Asms[:0]
}

// Global is the declaration of f.
func (f *Func) Global() *Global { return &f.Module.Globals[f.ID] }

// TypeOf is the type of a value.
func (f *Func) TypeOf(v Value) Type { return f.Insts[v].Type }

// New adds an instruction that stands in no block.
func (f *Func) New(in Inst) Value {
	// Field by field, since in comes in registers, and copying it whole would stall on the way through the stack.
	f.Insts = append(f.Insts, Inst{})
	to := &f.Insts[len(f.Insts)-1]
	to.Op, to.Aux, to.Flags, to.Type, to.A, to.B, to.C = in.Op, in.Aux, in.Flags, in.Type, in.A, in.B, in.C
	return Value(len(f.Insts) - 1)
}

// Emit adds an instruction at the end of Code.
func (f *Func) Emit(in Inst) Value {
	v := f.New(in)
	f.Code = append(f.Code, v)
	return v
}

// NewConst adds a scalar constant of up to 64 bits, cut to its type.
func (f *Func) NewConst(t Type, bits uint64) Value {
	bits &= LowBits(t.Bits())
	return f.New(Inst{Op: Const, Type: t, A: Value(bits), B: Value(bits >> 32)})
}

// NewZero adds the zero of any type.
func (f *Func) NewZero(t Type) Value {
	if t.IsNumeric() && !t.IsVector() && t.Bits() <= 64 {
		return f.NewConst(t, 0)
	}
	return f.New(Inst{Op: Zero, Type: t})
}

// NewData adds a constant whose image is what was appended to Bytes since start.
func (f *Func) NewData(t Type, start int) Value {
	return f.New(Inst{Op: Data, Type: t, B: Value(start), C: Value(len(f.Bytes) - start)})
}

// NewWords adds a constant of up to 128 bits.
func (f *Func) NewWords(t Type, low, high uint64) Value {
	start := len(f.Bytes)
	f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, low)
	f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, high)[:start+t.Bytes()]
	return f.NewData(t, start)
}

// NewAddress adds the address of a global, plus an offset.
func (f *Func) NewAddress(g GlobalID, offset int64) Value {
	return f.New(Inst{Op: Address, Type: f.Module.Layout.Word, A: Value(g), B: Value(offset), C: Value(offset >> 32)})
}

// NewSlot adds a stack slot and gives its address.
func (f *Func) NewSlot(size, align uint64) Value {
	v := f.New(Inst{Op: Slot, Type: f.Module.Layout.Word, A: Value(len(f.Slots))})
	f.Slots = append(f.Slots, StackSlot{Size: size, Align: align, Address: v})
	return v
}

// NewList copies values to the pool and gives their place.
func (f *Func) NewList(values ...Value) Value {
	f.Pool = append(f.Pool, values...)
	return Value(len(f.Pool) - len(values))
}

// List is the values of an instruction that has a list.
func (f *Func) List(in *Inst) []Value { return f.Pool[in.B : in.B+in.C] }

// Extras is what follows the list, one for each value: blocks or attributes.
func (f *Func) Extras(in *Inst) []Value { return f.Pool[in.B+in.C : in.B+2*in.C] }

// Mask is the lanes that a shuffle picks.
func (f *Func) Mask(in *Inst) []Value { return f.Pool[in.C:][:in.Type.Lanes()] }

// Image is the bytes of a Data.
func (f *Func) Image(in *Inst) []byte { return f.Bytes[in.B : in.B+in.C] }

// BlockCode is the instructions of a block: phis first, a terminator last.
func (f *Func) BlockCode(b Block) []Value { return f.Code[f.Blocks[b].Start:f.Blocks[b].End] }

// Terminator is the last instruction of a block.
func (f *Func) Terminator(b Block) *Inst { return &f.Insts[f.Code[f.Blocks[b].End-1]] }

// LibraryCallee is the name of what a call calls, if that may be taken for the C library's function, and else empty.
func (f *Func) LibraryCallee(call *Inst) string {
	if callee := &f.Insts[call.A]; callee.Op == Address && callee.AddressOffset() == 0 && call.Flags&(Unwinds|MustTail|NoBuiltin) == 0 {
		if g := f.GlobalAt(GlobalID(callee.A)); !g.Defined {
			return g.Name
		}
	}
	return ""
}

// Successors is the targets of a terminator, with repeats. It may use buffer.
func (f *Func) Successors(in *Inst, buffer *[2]Block) []Block {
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

// MapOperands replaces each value that an instruction uses by what change gives for it.
// change may add instructions.
func (f *Func) MapOperands(v Value, change func(Value) Value) {
	in := f.Insts[v]
	shape := ops[in.Op].shape
	if shape&hasA != 0 {
		in.A = change(in.A)
	}
	if shape&hasB != 0 {
		in.B = change(in.B)
	}
	if shape&hasC != 0 {
		in.C = change(in.C)
	}
	if shape&hasList != 0 {
		for i := in.B; i < in.B+in.C; i++ {
			changed := change(f.Pool[i])
			f.Pool[i] = changed
		}
	}
	f.Insts[v] = in
}

// Replace makes old another name for v.
func (f *Func) Replace(old, v Value) { f.Insts[old] = Inst{Op: Copy, Type: f.Insts[old].Type, A: v} }

// Resolve follows copies to the value itself.
func (f *Func) Resolve(v Value) Value {
	for f.Insts[v].Op == Copy {
		v = f.Insts[v].A
	}
	return v
}

// ResolveCopies makes the code use the values that copies stand for.
func (f *Func) ResolveCopies() {
	for _, v := range f.Code {
		in := &f.Insts[v]
		shape := ops[in.Op].shape
		if shape&hasA != 0 {
			in.A = f.Resolve(in.A)
		}
		if shape&hasB != 0 {
			in.B = f.Resolve(in.B)
		}
		if shape&hasC != 0 {
			in.C = f.Resolve(in.C)
		}
		if shape&hasList != 0 {
			list := f.List(in)
			for i, operand := range list {
				list[i] = f.Resolve(operand)
			}
		}
	}
}
