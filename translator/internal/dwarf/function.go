package dwarf

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/variables"
)

// A Function is the debug information of one. It does not depend on a worker's buffers.
type Function struct {
	// rows starts at offset zero, and each has some code.
	rows   []row
	frames []ir.Frame
	root   *scope
	size   uint32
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

// NewFunction describes size bytes of code. The marks ascend, and what precedes the first is the prologue. The locator
// is nil if the function has no variables.
func NewFunction(source *ir.Source, marks []ir.Mark, size uint32, locator *variables.Locator) *Function {
	f := &Function{frames: slices.Clone(source.Frames), size: size}
	f.findRows(source.Places, marks)
	finder := scopeFinder{Function: f, locator: locator, scopes: map[scopeKey]*scope{}}
	f.root = finder.scopeAt(&source.Places[0])
	f.root.pieces = []piece{{0, size}}
	finder.findExtents()
	if finder.hasMoving {
		finder.findStays()
	}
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
		r.Moment = 0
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

// staticsOf is the static variables of a scope.
func (f *Function) staticsOf(s *scope) []*ir.Entity {
	if s.block != nil {
		return s.block.Statics
	}
	return f.frames[s.frame].Statics
}
