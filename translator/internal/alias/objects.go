package alias

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

// This file finds the object that each address is in.
//
// An object is named by a value. A stack slot, a global variable, a parameter that is noalias or byval, and the result
// of a call such as malloc each differ from all others. One of those that is not a global is private until its address
// escapes: until it is used other than to access it, to compare it, or to derive another address in it. A loaded
// pointer cannot point into a private object, and a call cannot reach it but through its arguments.

// An Analysis keeps its buffers between functions. It stays right while a pass replaces values by equal ones.
type Analysis struct {
	f     *edit.Func
	paths []ir.AccessPath
	// values has those that existed at Start.
	values []valueInfo
	// returnsTwice is set if the function calls setjmp, which adds edges that the flow graph lacks.
	returnsTwice bool
}

type valueInfo struct {
	// object is set for a phi, a select or an Offset that is known to stay in the object of its operands.
	object  ir.Value
	escapes bool
	// isMixed marks a phi whose inputs have turned out to be in several objects.
	isMixed bool
}

// anywhere is the object of an address that may be in any, even a private one.
const anywhere = ^ir.Value(0)

// Start analyses a committed function.
func (a *Analysis) Start(f *edit.Func) {
	a.f = f
	a.paths = f.Module.AccessPaths.All()
	a.values = arena.Remake(a.values, len(f.Insts))
	a.returnsTwice = false
	// A phi is taken to stay in the object that it starts in. After two wrong guesses, none is.
	const guesses = 2
	for round := 0; ; round++ {
		a.findObjects(round < guesses)
		if round == guesses || a.checkPhis() {
			break
		}
	}
	for _, v := range f.Code {
		a.findEscapes(v)
	}
}

func (a *Analysis) findObjects(guessesPhis bool) {
	f := a.f
	word := f.Module.Layout.Word
	for _, v := range f.Code {
		in := &f.Insts[v]
		if in.Type != word {
			continue
		}
		object := ir.Value(0)
		switch in.Op {
		case ir.Offset:
			object = a.known(in.A)
		case ir.Select:
			if a.known(in.B) == a.known(in.C) {
				object = a.known(in.B)
			}
		case ir.Phi:
			if guessesPhis && !a.values[v].isMixed {
				object = a.firstObject(v)
			}
		}
		a.values[v].object = object
	}
}

// known is the object of a value that existed at Start.
func (a *Analysis) known(v ir.Value) ir.Value {
	if object := a.values[v].object; object != 0 {
		return object
	}
	return v
}

// firstObject is the one object of a phi's inputs that come before it, or zero. It must be the same object in every
// round of a loop, and only one that can be told from others is of use.
func (a *Analysis) firstObject(v ir.Value) (object ir.Value) {
	f := a.f
	phi := &f.Insts[v]
	for i, input := range f.List(phi) {
		if f.Graph().IsBackEdge(f.Extras(phi)[i], f.BlockOf(v)) {
			continue
		}
		if object != 0 && object != a.known(input) {
			return 0
		}
		object = a.known(input)
	}
	if a.kindOf(object) == unknown {
		return 0
	}
	return object
}

// checkPhis reports whether all guesses were right.
func (a *Analysis) checkPhis() bool {
	f := a.f
	areRight := true
	for _, b := range f.Order {
		if !f.Graph().StartsCycle(b) {
			continue
		}
		for _, v := range f.Phis(b) {
			info := &a.values[v]
			for _, input := range f.List(&f.Insts[v]) {
				if info.object != 0 && a.known(input) != info.object {
					info.isMixed = true
					areRight = false
				}
			}
		}
	}
	return areRight
}

func (a *Analysis) escape(v ir.Value) { a.values[a.known(v)].escapes = true }

func (a *Analysis) findEscapes(v ir.Value) {
	f := a.f
	in := &f.Insts[v]
	switch {
	case in.Op == ir.Load, in.Op == ir.ICmp, in.Op == ir.LifeStart, in.Op == ir.LifeEnd:
	case in.Op == ir.Store:
		a.escape(in.A)
	case in.Op == ir.Offset:
		a.escape(in.B)
	case a.values[v].object != 0:
	case IsBlockOperation(in):
		a.escape(f.List(in)[2])
	case in.Op == ir.Call:
		a.returnsTwice = a.returnsTwice || in.Flags&ir.ReturnsTwice != 0
		a.escape(in.A)
		facts := f.CallFacts(in)
		for i, arg := range f.List(in) {
			if !facts.Has(ir.Uncaptured(i)) && f.Module.ByValOf(f.Extras(in)[i]) == nil || f.Insts[in.A].Op == ir.Asm {
				a.escape(arg)
			}
		}
	default:
		a.returnsTwice = a.returnsTwice || in.Op == ir.Intrinsic && in.IntrinsicID() == ir.BuiltinSetjmp
		var buffer [3]ir.Value
		fixed, list := f.Operands(in, &buffer)
		for _, operand := range fixed {
			a.escape(operand)
		}
		for _, operand := range list {
			a.escape(operand)
		}
	}
}

// objectOf is the object of any address.
func (a *Analysis) objectOf(v ir.Value) ir.Value {
	const maxSteps = 16
	f := a.f
	for range maxSteps {
		v = f.Resolve(v)
		switch in := &f.Insts[v]; {
		case in.Op == ir.Offset:
			v = in.A
		case int(v) < len(a.values):
			return a.known(v)
		case in.Op == ir.Load || in.Op == ir.Address || in.Op == ir.Const:
			return v
		default:
			return anywhere
		}
	}
	return anywhere
}

type kind uint8

const (
	unknown kind = iota
	// A parameter cannot point into what this call of the function has made.
	parameter
	global
	local
)

func (a *Analysis) kindOf(object ir.Value) kind {
	f := a.f
	switch in := &f.Insts[object]; in.Op {
	case ir.Slot:
		return local
	case ir.Address:
		if f.GlobalAt(in.Global()).Kind == ir.Variable {
			return global
		}
	case ir.Param:
		if f.Global().Facts.Has(ir.Unaliased(in.Position())) || f.Module.ByValOf(in.ParamAttr()) != nil {
			return local
		}
		return parameter
	case ir.Call:
		if f.CallFacts(in)&ir.ReturnsFresh != 0 {
			return local
		}
	}
	return unknown
}

// mayShare reports whether two objects may be one.
func (a *Analysis) mayShare(x, y ir.Value) bool {
	if x == y || x == anywhere || y == anywhere {
		return true
	}
	first, second := a.kindOf(x), a.kindOf(y)
	if first < second {
		first, second = second, first
		x, y = y, x
	}
	switch {
	case first == local && second == unknown:
		return !a.isPrivate(x)
	case first == local:
		return false
	case first == global && second == global:
		return a.f.Insts[x].Global() == a.f.Insts[y].Global()
	}
	return true
}

func (a *Analysis) isPrivate(object ir.Value) bool {
	return int(object) < len(a.values) && !a.values[object].escapes && !a.returnsTwice && a.kindOf(object) == local
}

// IsPrivate reports whether a location is in an object whose address has not escaped.
func (a *Analysis) IsPrivate(l *Location) bool { return a.isPrivate(l.object) }

// SlotOf is the stack slot that a location is in, or zero if it may be elsewhere.
func (a *Analysis) SlotOf(l *Location) ir.Value {
	if l.object != anywhere && a.f.Insts[l.object].Op == ir.Slot {
		return l.object
	}
	return 0
}

// MayBeAnywhere reports whether a location may even be in a private object.
func (a *Analysis) MayBeAnywhere(l *Location) bool { return l.object == anywhere }

// IsIdentified reports whether a location is in no stack slot but the one that SlotOf names.
func (a *Analysis) IsIdentified(l *Location) bool {
	return l.object != anywhere && a.kindOf(l.object) != unknown
}
