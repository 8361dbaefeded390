package ir

import "sort"

// This file says which values the variables of the source have.
//
// No instruction stands for an assignment, since passes would have to step around it. Instead the points of a function,
// as it was read, are numbered as moments, and each Place has one. A table that never changes gives each variable's
// binding at each moment. So wherever an instruction moves, a debugger that stops at it sees the variables as they are
// at its line. Only the operands of the bindings follow the passes, by way of the copies that Replace leaves.

// A Moment is a point in a function as it was read. Moments ascend along every edge but a back edge.
type Moment uint32

// Forever is after all moments.
const Forever = ^Moment(0)

// A BindingID is an index in Variables.Bindings. Zero is a binding to nothing.
type BindingID uint32

// Variables is those of a function as it was read, with those of the frames that it had then.
type Variables struct {
	All []LocalVariable
	// InScope has indices in All, parameters first.
	InScope  map[LocalScope][]uint32
	Bindings []Binding
	// BlockAt is indexed by moment.
	BlockAt []Block
}

// A LocalScope is a lexical block, or with none the whole, of the frame that has an Origin.
type LocalScope struct {
	Origin FrameID
	Block  *Entity
}

// A LocalVariable has its pieces sorted by offset, the larger first.
type LocalVariable struct {
	*Entity
	Pieces []Piece
}

// A Piece is a fragment that is bound as one.
type Piece struct {
	Fragment
	// Home is the address that it has throughout. The changes count only where that is gone or stale.
	Home    BindingID
	Changes []Change
}

// A Change is the binding that holds from a moment on.
type Change struct {
	From    Moment
	Binding BindingID
}

// BindingAt is the piece's binding at a moment.
func (p *Piece) BindingAt(m Moment) BindingID {
	after := sort.Search(len(p.Changes), func(i int) bool { return p.Changes[i].From > m })
	if after == 0 {
		return 0
	}
	return p.Changes[after-1].Binding
}

// A Binding ties a piece to an Operand. Block is where it takes effect, as the function was read.
type Binding struct {
	Operations string
	Result     ResultKind
	Block      Block
}

// An Operand is a Value, or else a Constant, which is a Const or an Address, or else nothing. A value for such a
// constant would renumber the others, and so could change the code.
type Operand struct {
	Value    Value
	Constant Inst
	// The memory of a home lacks a store at the moments from StaleFrom to before StaleUntil.
	StaleFrom, StaleUntil Moment
}

// OperandsOf is those of a frame that has Variables, by binding.
func (s *Source) OperandsOf(frame *Frame) []Operand {
	return s.Operands[frame.FirstOperand:][:len(frame.Variables.Bindings)]
}

// A Record is what the input says of a variable, just before the instruction at an Index in Code.
type Record struct {
	Index, Variable uint32
	Kind            RecordKind
	Operand         Operand
	Expression
}

// A RecordKind tells records apart.
type RecordKind uint8

// The kinds of record.
const (
	Assigned  RecordKind = iota // the variable gets a value
	Declared                    // the operand is its address
	Stored                      // it is assigned by a store to its memory, which the operand is in
	NotStored                   // likewise, but the store is gone
)

// A LostStore says that the memory of a slot is not what the source has between two positions.
type LostStore struct {
	Slot        Value
	From, Until Position
	// IsFinal is set if no store follows, in place of Until.
	IsFinal bool
}

// HasVariables reports whether f has debug information with any.
func (f *Func) HasVariables() bool { return len(f.Source.Operands) > 0 }

// NoteLostStore is for a pass that removes a store to a slot, which may be zero. The memory is right again after
// until, or with zero never.
func (f *Func) NoteLostStore(slot, from, until Value) {
	if slot != 0 && f.HasVariables() {
		lost := LostStore{Slot: slot, From: f.PositionOf(from), Until: f.PositionOf(until)}
		lost.IsFinal = lost.Until == 0
		f.Source.LostStores = append(f.Source.LostStores, lost)
	}
}
