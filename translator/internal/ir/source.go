package ir

// This file says where in the source each instruction comes from.
//
// A function's Source is a side table, which is empty unless the module has debug information. No pass may let it
// change the code. A pass that makes instructions in place of one gives them its position with Inherit. One that
// does not leaves them with none, and they are then counted with their neighbours.

// A Position is an index in Source.Places. Zero is none.
type Position uint32

// A Mark says that a function's code from Offset on has a position.
type Mark struct {
	Offset   uint32
	Position Position
}

// A FrameID is an index in Source.Frames. Zero is the function itself.
type FrameID uint32

// A Place is a point in the text of a function or of one that was inlined into it. Line is zero for code
// that belongs to no one line.
type Place struct {
	File         *SourceFile
	Line, Column uint32
	Frame        FrameID
	// Moment and Block, the innermost lexical one, are set only in a frame that has Variables.
	Moment Moment
	Block  *Entity
}

// A Frame is one copy of a subprogram's code. For an inlined one, Call is in an earlier frame.
type Frame struct {
	*Subprogram
	Call Place
	// Origin is the id that it had when it was read. The frames that were read as one function share their Variables,
	// and each copy of those has its own operands, from FirstOperand on.
	Variables    *Variables
	Origin       FrameID
	FirstOperand uint32
}

// Source is the debug information of a function.
type Source struct {
	// Frames is empty if there is none.
	Frames []Frame
	// Places starts with that of the prologue.
	Places []Place
	// positions is indexed by value, and may be shorter than Func.Insts.
	positions []Position
	// Records lasts from the reader until they are traced, and LostStores from a pass until the function is packed.
	Records    []Record
	Operands   []Operand
	LostStores []LostStore
	// Truncated has the operand of each Trunc that was removed, for as long. Its low bits are as good.
	Truncated map[Value]Value
}

// A SourceFile is a path, and the directory that it is relative to unless it is absolute.
type SourceFile struct{ Name, Directory string }

// A Unit is one run of a compiler. A linked module has several.
type Unit struct {
	File     *SourceFile
	Producer string
	// Language is numbered as in DWARF.
	Language uint16
	// HasVariables is set if it asks for more than lines. Retained is then what it describes even if no code uses it.
	HasVariables bool
	Retained     []*Entity
}

// A Subprogram is a function of the source that has a body. Like a unit, it has one address within a module.
type Subprogram struct {
	*Entity
	Unit *Unit
	// BodyLine is that of its opening brace.
	BodyLine uint32
}

// Reset empties s, and keeps its memory.
func (s *Source) Reset() {
	s.Frames = s.Frames[:0]
	s.Places = s.Places[:0]
	s.positions = s.positions[:0]
	s.Records = s.Records[:0]
	s.Operands = s.Operands[:0]
	s.LostStores = s.LostStores[:0]
	s.Truncated = nil
}

// HasPositions reports whether f has debug information.
func (f *Func) HasPositions() bool { return len(f.Source.Frames) > 0 }

// PositionOf is the position of an instruction.
func (f *Func) PositionOf(v Value) Position {
	if int(v) < len(f.Source.positions) {
		return f.Source.positions[v]
	}
	return 0
}

// SetPositions gives a position to all values from first on.
func (f *Func) SetPositions(first Value, p Position) {
	s := &f.Source
	s.positions = append(s.positions, make([]Position, len(f.Insts)-len(s.positions))...)
	for v := range s.positions[first:] {
		s.positions[int(first)+v] = p
	}
}

// Inherit gives the position of old to all values from first on.
func (f *Func) Inherit(first, old Value) {
	if f.HasPositions() {
		f.SetPositions(first, f.PositionOf(old))
	}
}
