package lower

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Calls and returns need their values in fixed registers. But computing one argument may clobber the
// register of another: the address of a thread-local variable is itself a call. So all arguments are
// computed first, into virtual registers or the outgoing area, and the copies to and from physical
// registers stand right around the call:
//
//	v1 = ...; store v2, outgoing+0; v3 = ...
//	rdi = copy v1; rsi = copy v3
//	call f          uses rdi and rsi, defines rax, clobbers the caller-saved registers
//	v4 = copy rax

// A Location is a register, or if that is zero an offset among the arguments on the stack.
type Location struct {
	Reg    mir.Reg
	Offset int32
	// InWords is set if the value is passed as the words of its memory, whatever its type. The first Words of those
	// go in the general registers from Reg on. Offset is where the first would be if all were on the stack.
	InWords bool
	Words   uint8
}

// regs is the registers that a location takes.
func (at *Location) regs() mir.RegSet {
	if at.InWords {
		return (1<<at.Words - 1) << at.Reg
	}
	return at.Reg.Bit() &^ 1
}

// A WordPasser is a Target whose Assigner may put a value InWords.
type WordPasser interface {
	// PassWords stores the part of an argument that goes in an area of the stack, and queues the rest with PassIn.
	PassWords(v ir.Value, byVal *ir.ByVal, at Location, stack mir.Address)
	// ReceiveWords makes a parameter of its words. Unnamed has those that came in registers.
	ReceiveWords(t ir.Type, byVal *ir.ByVal, at Location) mir.Reg
}

// An Assigner hands out the locations of a call's arguments, or of a function's parameters, in order.
type Assigner interface {
	// Next places a value of a legal type. attrs has its attributes, and then those of the later values.
	Next(t ir.Type, attrs []ir.Attr) Location
	// StackBytes is the size of those that went on the stack so far.
	StackBytes() uint64
}

// ExtendForABI returns the register of an argument or result, extended as its attributes ask.
func (b *Builder) ExtendForABI(v ir.Value, attr ir.Attr) mir.Reg {
	if attr&(ir.AttrZExt|ir.AttrSExt) != 0 && ClassOf(b.F.TypeOf(v)) == mir.Integer {
		return b.target.Extended(v, attr&ir.AttrSExt != 0, 4)
	}
	return b.Reg(v)
}

// ResultsOf is the values that a call defines: itself if it has a type, and otherwise the Results that follow it.
func (b *Builder) ResultsOf(call ir.Value, single *[1]ir.Value) []ir.Value {
	if b.F.TypeOf(call) != ir.Void {
		single[0] = call
		return single[:]
	}
	n := 0
	for b.F.Insts[b.Rest()[n]].Op == ir.Result {
		n++
	}
	return b.Rest()[:n]
}

// PlaceArguments stores a call's stack arguments in an area, and queues the rest for CopyToLocations.
func (b *Builder) PlaceArguments(in *ir.Inst, a Assigner, stack mir.Address) {
	f := b.F
	b.ClearLocations()
	attrs := f.Extras(in)
	for i, v := range f.List(in) {
		t, attr := f.TypeOf(v), attrs[i]
		at := a.Next(t, attrs[i:])
		if at.InWords {
			b.target.(WordPasser).PassWords(v, f.Module.ByValOf(attr), at, stack)
			continue
		}
		if at.Reg != 0 {
			b.PassIn(at.Reg, b.ExtendForABI(v, attr))
			continue
		}
		to := stack.Plus(at.Offset)
		switch byVal := f.Module.ByValOf(attr); {
		case byVal != nil:
			b.target.CopyMemory(to, b.target.Address(v), byVal.Size)
		case ClassOf(t) == mir.Integer && t != b.Word:
			b.target.StoreReg(b.Word, b.ExtendForABI(v, attr), to)
		default:
			b.target.StoreValue(v, to)
		}
	}
}

// ClearLocations empties the queue of copies to physical registers.
func (b *Builder) ClearLocations() {
	b.locations = b.locations[:0]
	b.operands = b.operands[:0]
}

// PassIn queues a copy to a physical register.
func (b *Builder) PassIn(physical, from mir.Reg) {
	b.locations = append(b.locations, Location{Reg: physical})
	b.operands = append(b.operands, from)
}

// Queued is the source of the copy that PassIn has queued for a register.
func (b *Builder) Queued(physical mir.Reg) *mir.Reg {
	return &b.operands[slices.IndexFunc(b.locations, func(at Location) bool { return at.Reg == physical })]
}

// CopyToLocations emits the queued copies, and returns the registers that they fill.
func (b *Builder) CopyToLocations() (filled mir.RegSet) {
	for i, at := range b.locations {
		b.CopyTo(at.Reg, b.operands[i])
		filled |= at.Reg.Bit()
	}
	return filled
}

// ReserveOutgoing makes room for the stack arguments of a call.
func (b *Builder) ReserveOutgoing(size, align uint64) {
	b.OutgoingBytes = max(b.OutgoingBytes, size)
	b.OutgoingAlign = max(b.OutgoingAlign, align)
}

// NormalizeResults applies NormalizeBool to the results of the call v.
func (b *Builder) NormalizeResults(v ir.Value, call *ir.Inst, results []ir.Value) {
	for _, result := range results {
		isExtended := result == v && call.Flags&ir.ResultZExt != 0
		b.Regs[result] = b.NormalizeBool(b.Regs[result], b.F.TypeOf(result), isExtended)
	}
}

// CopyPieces copies bytes with loads and stores of the given types, which come from the widest down to i8.
func (b *Builder) CopyPieces(to, from mir.Address, size int32, pieces []ir.Type) {
	done := int32(0)
	for _, piece := range b.copyTypes(pieces) {
		for step := int32(piece.Bytes()); done+step <= size; done += step {
			r := b.target.Load(piece, from.Plus(done), false)
			b.target.StoreReg(piece, r, to.Plus(done))
		}
	}
}

// IsSquareRoot matches the C library's sqrt and sqrtf, which stay calls in the IR because they may set errno.
func (b *Builder) IsSquareRoot(call *ir.Inst) bool {
	var name string
	switch call.Type {
	case ir.F32:
		name = "sqrtf"
	case ir.F64:
		name = "sqrt"
	default:
		return false
	}
	return call.ListLen() == 1 && b.F.TypeOf(b.F.List(call)[0]) == call.Type && b.F.LibraryCallee(call) == name
}
