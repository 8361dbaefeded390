package dwarf

import (
	"bytes"
	"debug/dwarf"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/variables"
)

// This file builds the tree of a function's scopes, and the lists of their variables' locations.

const (
	// maxMoving bounds the variables with no fixed place that are in scope at once. Any more have no location.
	maxMoving = 256
	// maxBlockDepth bounds a chain of lexical blocks, which damaged input may close into a cycle.
	maxBlockDepth = 1000
)

// A scope is a frame, or a lexical block in one that declares something. All have some code.
type scope struct {
	frame    ir.FrameID
	block    *ir.Entity
	parent   *scope
	children []*scope
	pieces   []piece
	locals   []local
	// moving has the indices of the locals with no fixed place, and allMoving counts those of the parents too.
	moving    []int
	allMoving int
}

// A piece is a range of offsets in a function.
type piece struct{ start, end uint32 }

// A local is a variable of a scope. One with a fixed place has a single stay.
type local struct {
	*ir.LocalVariable
	isFixed bool
	stays   []stay
}

// A stay is a location from an offset on, until the next stay. It counts only within the variable's scope.
type stay struct {
	start uint32
	variables.Location
}

type scopeKey struct {
	frame ir.FrameID
	block *ir.Entity
}

// A scopeFinder lasts while a Function is made.
type scopeFinder struct {
	*Function
	locator *variables.Locator
	scopes  map[scopeKey]*scope
	// hasMoving is set if any of them has.
	hasMoving bool
	// last is the latest that was asked for, and lastKey by what.
	last    *scope
	lastKey scopeKey
	// buffer is for one expression, and kept has the bytes of all stays.
	buffer, kept []byte
}

func (f *scopeFinder) scopeAt(place *ir.Place) *scope {
	if key := (scopeKey{place.Frame, place.Block}); key != f.lastKey || f.last == nil {
		f.last, f.lastKey = f.scopeOf(key, maxBlockDepth), key
	}
	return f.last
}

// scopeOf is the innermost scope around a block, or that of the frame.
func (f *scopeFinder) scopeOf(key scopeKey, depth int) *scope {
	if depth == 0 || !key.block.Is(dwarf.TagLexDwarfBlock) {
		key.block = nil
	}
	s := f.scopes[key]
	if s != nil {
		return s
	}
	frame := &f.frames[key.frame]
	var declared []uint32
	if frame.Variables != nil && f.locator != nil {
		declared = frame.Variables.InScope[ir.LocalScope{Origin: frame.Origin, Block: key.block}]
	}
	if key.block != nil {
		s = f.scopeOf(scopeKey{key.frame, key.block.Scope}, depth-1)
	} else if key.frame != 0 {
		s = f.scopeOf(scopeKey{frame.Call.Frame, frame.Call.Block}, maxBlockDepth)
	}
	if key.block == nil || len(declared)+len(key.block.Statics) > 0 {
		s = f.newScope(key, s, declared)
	}
	f.scopes[key] = s
	return s
}

func (f *scopeFinder) newScope(key scopeKey, parent *scope, declared []uint32) *scope {
	s := &scope{frame: key.frame, block: key.block, parent: parent, locals: make([]local, len(declared))}
	if parent != nil {
		s.allMoving = parent.allMoving
	}
	frame := &f.frames[key.frame]
	for i, index := range declared {
		v := &s.locals[i]
		v.LocalVariable = &frame.Variables.All[index]
		v.isFixed = f.locator.IsFixed(frame, v.LocalVariable)
		if v.isFixed {
			f.locate(v, frame, 0, 0)
		} else if s.allMoving < maxMoving {
			s.moving = append(s.moving, i)
			s.allMoving++
			f.hasMoving = true
		}
	}
	return s
}

// findExtents adds the code of each row to its scope, and to those around that.
func (f *scopeFinder) findExtents() {
	for i := range f.rows {
		code := piece{f.rows[i].offset, f.size}
		if i+1 < len(f.rows) {
			code.end = f.rows[i+1].offset
		}
		for s := f.scopeAt(&f.rows[i].Place); s.parent != nil; s = s.parent {
			s.extend(code)
		}
	}
}

func (s *scope) extend(code piece) {
	switch last := len(s.pieces) - 1; {
	case last < 0:
		s.parent.children = append(s.parent.children, s)
	case s.pieces[last].end == code.start:
		s.pieces[last].end = code.end
		return
	}
	s.pieces = append(s.pieces, code)
}

// findStays locates, at each point, the variables that are in scope there.
func (f *scopeFinder) findStays() {
	for offset, place := range f.locator.Points {
		moment := place.Moment
		for s := f.scopeAt(place); s != nil && s.allMoving > 0; s = s.parent {
			frame := &f.frames[s.frame]
			for _, i := range s.moving {
				f.locate(&s.locals[i], frame, moment, offset)
			}
			if s.block == nil && frame.Origin == 0 {
				moment = frame.Call.Moment
			}
		}
	}
}

func (f *scopeFinder) locate(v *local, frame *ir.Frame, moment ir.Moment, offset uint32) {
	now := f.locator.Locate(f.buffer, frame, v.LocalVariable, moment)
	f.buffer = now.Expression
	before := variables.Location{Global: ir.NoGlobal}
	if n := len(v.stays); n > 0 {
		before = v.stays[n-1].Location
	}
	if now.Global == before.Global && bytes.Equal(now.Expression, before.Expression) {
		return
	}
	f.kept = append(f.kept, now.Expression...)
	now.Expression = f.kept[len(f.kept)-len(now.Expression):]
	v.stays = append(v.stays, stay{offset, now})
}

// each visits a scope and all within it.
func (s *scope) each(visit func(*scope)) {
	visit(s)
	for _, child := range s.children {
		child.each(visit)
	}
}
