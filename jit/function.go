package jit

import (
	"example.com/sz/internal/jit/callsite"
	"example.com/sz/internal/jit/code"
)

// A Function builds one routine. Its methods append instructions to the current block, which at first is the entry.
type Function struct {
	symbol
	name   string
	params []code.Type
	result code.Type
	edits  []Edit
	// frame is nil unless the routine is a coroutine, which yields through the slot at yielded.
	frame   *code.Frame
	yielded code.Value

	// draft and trail are nil once the module is finished.
	draft   *code.Draft
	trail   *trail
	current code.Block
	// isOpen means that the current block takes instructions.
	isOpen bool
	// arrayBytes is the size of all stack arrays.
	arrayBytes int
	// loop is the innermost one of the typed layer.
	loop loop
}

// A Value is a constant, a parameter or the result of an instruction. It belongs to one [Function]. The zero Value is
// none, and is what an operation returns if it is a mistake.
type Value struct {
	f  *Function
	id code.Value
	// block defines it. That of a constant is the entry, whose values reach everywhere.
	block code.Block
	typ   code.Type
}

// Type is the value's type, and Void for the zero Value.
func (v Value) Type() Type { return Type(v.typ) }

// NewFunction adds a routine. Its name must be unique in the module.
func (m *Module) NewFunction(name string, result Type, params ...Type) *Function {
	s := m.signature(result, params)
	f := &Function{symbol: m.addNamed(code.Global{Name: name, Signature: s}), name: name}
	if m.isFinished {
		return f
	}
	m.functions = append(m.functions, f)
	f.params, f.result = s.Params, s.Result
	f.draft = code.NewDraft()
	f.trail = newTrail()
	callsite.Capture(f.trail.addMaker(0))
	f.isOpen = true
	for i, t := range s.Params {
		f.draft.Add(code.Param, 0, t, 0, 0, code.Value(i))
	}
	return f
}

func (f *Function) callee() symbol {
	if f == nil {
		return symbol{}
	}
	return f.symbol
}

// Param is a parameter, counting from zero.
func (f *Function) Param(i int) Value {
	switch {
	case !f.isBuilding():
		return Value{}
	case i < 0 || i >= len(f.params):
		return f.fail("there is no parameter %d among %d", i, len(f.params))
	}
	return Value{f: f, id: code.Value(i + 1), typ: f.params[i]}
}

// isBuilding checks that the routine can still change.
func (f *Function) isBuilding() bool { return f.draft != nil || f.refuseChange() }

// canEmit checks that the current block takes instructions.
func (f *Function) canEmit() bool { return f.isOpen || f.refuseChange() }

// refuseChange is apart so that the checks are inlined.
func (f *Function) refuseChange() bool {
	if f.draft == nil {
		f.fail(finished)
	} else {
		f.fail("the current block has already ended")
	}
	return false
}

// use checks that an instruction can be added with x as an operand.
func (f *Function) use(x Value) bool { return f.isNear(x) || f.useFromAfar(x) }

// isNear is the usual case of use, which needs no record. Unlike use, it is small enough to be inlined.
func (f *Function) isNear(x Value) bool {
	return x.f == f && f.isOpen && (x.block == f.current || x.block == 0)
}

// isNearAs is the same for useAs.
func (f *Function) isNearAs(x Value, t code.Type) bool { return x.typ == t && f.isNear(x) }

// isNearPair is the same for usePair.
func (f *Function) isNearPair(x, y Value) bool {
	return x.f == f && y.f == f && x.typ == y.typ && f.isOpen &&
		(x.block == f.current || x.block == 0) && (y.block == f.current || y.block == 0)
}

func (f *Function) useFromAfar(x Value) bool {
	switch {
	case !f.canEmit():
		return false
	case x.f == nil:
		f.fail("an operand is the zero Value")
		return false
	case x.f != f:
		f.fail("an operand belongs to another function, %q", x.f.name)
		return false
	}
	if site := f.trail.addUse(crossing{x.block, f.current}); site != nil {
		callsite.Capture(site)
	}
	return true
}

// useAs is use for an operand that must have a type.
func (f *Function) useAs(x Value, t code.Type, role string) bool {
	if !f.isNear(x) && !f.useFromAfar(x) {
		return false
	}
	if x.typ != t {
		f.fail("the %s has the type %v, not %v", role, x.typ, t)
	}
	return x.typ == t
}

// usePair is use for two operands of one type.
func (f *Function) usePair(x, y Value) bool {
	if !f.isNear(x) && !f.useFromAfar(x) || !f.isNear(y) && !f.useFromAfar(y) {
		return false
	}
	if x.typ != y.typ {
		f.fail("the operands have different types, %v and %v", x.typ, y.typ)
	}
	return x.typ == y.typ
}

// isType checks that there are values of a type.
func (f *Function) isType(t Type) bool {
	return t.code().IsValue() || f.refuseType(t)
}

func (f *Function) refuseType(t Type) bool {
	if t.code() == code.Invalid {
		f.fail("it is given an invalid type: a Vector has 1 to %d lanes of Bool or a number", code.MaxLanes)
	} else {
		f.fail("no value has the type %v", t)
	}
	return false
}

func (f *Function) unfit(x Value) Value { return f.fail("it does not apply to the type %v", x.typ) }

// defined is an instruction that has just been added.
func (f *Function) defined(id code.Value, t code.Type) Value { return Value{f, id, f.current, t} }

// emit adds an instruction whose operands have been checked.
func (f *Function) emit(op code.Op, t code.Type, a, b, c code.Value) Value {
	f.draft.MakeRoom()
	return f.defined(f.draft.Put(op, 0, t, a, b, c), t)
}

// finish makes the routine's body, unless the module has an error, and gives up the buffers.
func (f *Function) finish() {
	if f.module.err == nil {
		f.module.err = f.checkFlow()
	}
	if f.module.err == nil {
		g := f.global()
		g.Body = f.draft.Finish()
		if f.frame != nil {
			g.Body = code.StateMachine(g.Body, f.frame)
		}
	}
	f.draft.Release()
	trails.Put(f.trail)
	f.draft, f.trail = nil, nil
	f.isOpen = false
}
