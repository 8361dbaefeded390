package dwarf

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// A Function is the debug information of one. It does not depend on a worker's buffers.
type Function struct {
	// rows starts at offset zero, and each has some code.
	rows []row
	// extents is indexed like frames.
	frames  []ir.Frame
	extents []extent
	size    uint32
	// The code is at offset from symbol.
	symbol object.SymbolID
	offset uint64
}

// A row says where the code from an offset on comes from.
type row struct {
	offset uint32
	ir.Place
	// endsPrologue is set on the first row of the function's body.
	endsPrologue bool
}

// An extent is the code of an inlined frame with all that was inlined into it, and those of its calls that have any.
type extent struct {
	pieces []piece
	calls  []ir.FrameID
}

// A piece is a range of offsets in a function.
type piece struct{ start, end uint32 }

// NewFunction describes size bytes of code. The marks ascend, and what precedes the first is the prologue.
func NewFunction(source *ir.Source, marks []ir.Mark, size uint32) *Function {
	f := &Function{frames: slices.Clone(source.Frames), size: size}
	f.findRows(source.Places, marks)
	f.findExtents()
	return f
}

func (f *Function) findRows(places []ir.Place, marks []ir.Mark) {
	f.rows = append(make([]row, 0, len(marks)+1), row{Place: places[0]})
	inPrologue := true
	for i, mark := range marks {
		hasCode := mark.Offset < f.size && (i+1 == len(marks) || marks[i+1].Offset > mark.Offset)
		if !hasCode {
			continue
		}
		r := row{offset: mark.Offset, Place: places[mark.Position]}
		r.endsPrologue = inPrologue && r.Line != 0
		inPrologue = inPrologue && !r.endsPrologue
		switch last := &f.rows[len(f.rows)-1]; {
		case last.offset == r.offset:
			*last = r
		case last.Place != r.Place || r.endsPrologue:
			f.rows = append(f.rows, r)
		}
	}
}

// findExtents adds the code of each row to its frame, and to those around that.
func (f *Function) findExtents() {
	f.extents = make([]extent, len(f.frames))
	for i, r := range f.rows {
		code := piece{r.offset, f.size}
		if i+1 < len(f.rows) {
			code.end = f.rows[i+1].offset
		}
		for id := r.Frame; id != 0; id = f.frames[id].Call.Frame {
			f.extend(id, code)
		}
	}
}

func (f *Function) extend(id ir.FrameID, code piece) {
	e := &f.extents[id]
	switch last := len(e.pieces) - 1; {
	case last < 0:
		caller := &f.extents[f.frames[id].Call.Frame]
		caller.calls = append(caller.calls, id)
	case e.pieces[last].end == code.start:
		e.pieces[last].end = code.end
		return
	}
	e.pieces = append(e.pieces, code)
}

func (f *Function) hasCalls(id ir.FrameID) bool { return len(f.extents[id].calls) > 0 }
