// Package codegen turns checked programs into functions of package spmd: one for a call from Go, or one for each
// stretch of a pipeline between callbacks.
//
// It knows nothing of lanes or masks. It flattens vectors, matrices, structs and small arrays into scalars, inlines
// calls and children, and puts in scratch memory the arrays that are large or have a computed index.
package codegen

import (
	"fmt"

	"example.com/sz/sksl/internal/raster"
	"example.com/sz/sksl/internal/spmd"
	"example.com/sz/sksl/internal/tree"
)

// The limits of a Unit.
const (
	MaxInstructions = 1 << 19
	MaxScratchSlots = 1 << 20
)

// A Node is a child or a stage: an *Effect, a raster.Sampler or a raster.BlendMode. A stage can also be a Function or
// a Fixed.
type Node any

// An Effect is a program with all that the code must know of its children.
type Effect struct {
	Program  *tree.Program
	ID       int    // for the caller's use
	Uniforms int    // where its own begin in the Frame's
	Children []Node // nil where none has been set
}

// A Request is a print or an append, which Go carries out. The values to print, or the number of the pipeline, are in
// scratch memory from Slot on.
type Request struct {
	Effect *Effect
	Print  *tree.BuiltinCall
	Append *tree.Append
	Slot   int
}

// A Unit is code, and what it needs to run. The names of its entries have a hyphen, which none in a program can.
type Unit struct {
	Name     string
	Lanes    int
	Entries  []*spmd.Func
	Tables   []uint32
	Scratch  int // in slots
	Requests []Request

	plan        *plan
	assigned    assignments
	tables      map[*tree.Constant]int
	globals     map[global]int
	subroutines map[callee]*subroutine
	size        int // of the functions that are complete
}

type global struct {
	effect   *Effect
	variable *tree.Variable
}

// centerSlot is where subroutines find the two coordinates of sk_FragCoord.
const centerSlot = 0

func newUnit(name string, roots []callee) *Unit {
	return &Unit{
		Lanes:       1,
		Scratch:     centerSlot + 2,
		Name:        name,
		plan:        newPlan(roots),
		assigned:    assignments{},
		tables:      map[*tree.Constant]int{},
		globals:     map[global]int{},
		subroutines: map[callee]*subroutine{},
	}
}

// ForCall returns the code for a call of f from Go, which has one lane.
func ForCall(effect *Effect, f *tree.Function) (u *Unit, signature Signature, err error) {
	defer catchLimit(&err)
	root := callee{effect, f, true}
	u = newUnit(effect.Program.File.Name, []callee{root})
	signature = u.signature(f)
	u.Entries = []*spmd.Func{u.function("call-"+f.Name, func(g *generator) { g.define(root, signature) })}
	return u, signature, nil
}

// A generator builds one function.
type generator struct {
	raster.Builder
	scope
	unit   *Unit
	center place // of the pixel
}

func (u *Unit) function(name string, body func(*generator)) *spmd.Func {
	g := &generator{Builder: raster.NewBuilder(name), unit: u}
	g.center = g.scratchAt(centerSlot)
	body(g)
	g.checkSize()
	u.size += g.Size()
	return g.Func()
}

func (u *Unit) subroutine(c callee) *subroutine {
	sub, ok := u.subroutines[c]
	if !ok {
		sub = &subroutine{Signature: u.signature(c.fn)}
		u.subroutines[c] = sub
		name := fmt.Sprintf("%s.%d", c.fn.Name, len(u.subroutines))
		sub.code = u.function(name, func(g *generator) { g.define(c, sub.Signature) })
	}
	return sub
}

func (u *Unit) signature(f *tree.Function) Signature {
	s := Signature{Result: u.reserve(f.Result.Slots)}
	for _, param := range f.Params {
		s.Params = append(s.Params, u.reserve(storedType(param).Slots))
	}
	return s
}

func (u *Unit) globalSlot(effect *Effect, v *tree.Variable) int {
	slot, ok := u.globals[global{effect, v}]
	if !ok {
		slot = u.reserve(v.Type.Slots)
		u.globals[global{effect, v}] = slot
	}
	return slot
}

func (u *Unit) reserve(slots int) int {
	u.Scratch += slots
	if u.Scratch > MaxScratchSlots {
		u.exceed("its arrays need over %d slots", MaxScratchSlots)
	}
	return u.Scratch - slots
}

func (g *generator) checkSize() {
	if g.unit.size+g.Size() > MaxInstructions {
		g.unit.exceed("it needs over %d instructions", MaxInstructions)
	}
}

// A limitError is the panic that abandons a Unit.
type limitError struct{ error }

func (u *Unit) exceed(format string, limit int) {
	panic(limitError{fmt.Errorf("%s: the program is too large: "+format, u.Name, limit)})
}

func catchLimit(err *error) {
	switch p := recover().(type) {
	case nil:
	case limitError:
		*err = p.error
	default:
		panic(p)
	}
}
