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
}

// A Frame is one copy of a subprogram's code. For an inlined one, Call is in an earlier frame.
type Frame struct {
	*Subprogram
	Call Place
}

// Source is the debug information of a function.
type Source struct {
	// Frames is empty if there is none.
	Frames []Frame
	// Places starts with that of the prologue.
	Places []Place
	// positions is indexed by value, and may be shorter than Func.Insts.
	positions []Position
}

// A SourceFile is a path, and the directory that it is relative to unless it is absolute.
type SourceFile struct{ Name, Directory string }

// A Unit is one run of a compiler. A linked module has several.
type Unit struct {
	File     *SourceFile
	Producer string
	// Language is numbered as in DWARF.
	Language uint16
}

// A Scope is a namespace or a type that holds subprograms.
type Scope struct {
	Parent *Scope
	Name   string
	// Tag is numbered as in DWARF.
	Tag uint16
}

// A Subprogram is a function of the source. Like units and scopes, each has one address within a module.
type Subprogram struct {
	Name, LinkageName string
	Unit              *Unit
	Scope             *Scope
	File              *SourceFile
	// Line is that of its name, and BodyLine that of its opening brace.
	Line, BodyLine                uint32
	IsLocal, IsArtificial, IsMain bool
}

// Reset empties s, and keeps its memory.
func (s *Source) Reset() {
	s.Frames = s.Frames[:0]
	s.Places = s.Places[:0]
	s.positions = s.positions[:0]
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
