package jit

import (
	"math"

	"example.com/sz/internal/jit/code"
	"example.com/sz/internal/jit/native"
)

// A Variable is a place on the stack that holds a value. It can be used in any block of its [Function]. From the level
// Less on, it is kept in registers.
type Variable struct {
	f    *Function
	slot code.Value
	// number is what its accesses have as their code.Inst.Variable.
	number code.Value
	typ    code.Type
}

// Variable makes a variable with the type of x, and sets it to x here. On a path that has not set it, its value is not
// specified.
func (f *Function) Variable(x Value) Variable {
	if !f.use(x) {
		return Variable{}
	}
	slot := f.draft.NewSlot(code.StackSlot{Type: heldAs(x.typ), Count: 1})
	v := Variable{f, slot, code.Value(len(f.draft.Slots)), x.typ}
	v.Set(x)
	return v
}

func isMask(t code.Type) bool { return t.Element() == code.Bool && t.IsVector() }

// heldAs is the type in which a variable is kept. Comparisons give masks in lanes as wide as their operands', and those
// mostly have 32 bits. Holding them so saves packing them wherever paths join.
func heldAs(t code.Type) code.Type {
	const mostWideLanes = 8
	switch {
	case !isMask(t):
		return t
	case t.Lanes() > mostWideLanes:
		return t.With(code.Int8)
	}
	return t.With(code.Int32)
}

// Type is that of the variable's values.
func (v Variable) Type() Type { return Type(v.typ) }

// Get is the variable's value at this point.
func (v Variable) Get() Value {
	f := v.f
	if f == nil || !f.isOpen || isMask(v.typ) || !f.draft.HasRoom() {
		return v.checkAndGet()
	}
	return f.defined(f.draft.Put(code.Load, 0, v.typ, v.slot, 0, v.number), v.typ)
}

func (v Variable) checkAndGet() Value {
	f := v.f
	if f == nil || !f.canEmit() {
		return Value{}
	}
	held := heldAs(v.typ)
	x := f.emit(code.Load, held, v.slot, 0, v.number)
	if held != v.typ {
		return f.compare(code.ICmp, code.SLT, x, f.constant(held, 0))
	}
	return x
}

// Set changes the variable's value.
func (v Variable) Set(x Value) { v.set(x, false) }

// set may spread a scalar over the variable's lanes.
func (v Variable) set(x Value, spreads bool) {
	f := v.f
	if f == nil || !f.isNear(x) || x.typ != v.typ || isMask(v.typ) || !f.draft.HasRoom() {
		v.checkAndSet(x, spreads)
		return
	}
	f.draft.Put(code.Store, 0, code.Void, v.slot, x.id, v.number)
}

func (v Variable) checkAndSet(x Value, spreads bool) {
	f := v.f
	if f == nil {
		if x.f != nil {
			x.f.fail("the variable is the zero Variable")
		}
		return
	}
	if spreads {
		x = f.spread(x, v.typ.Lanes())
	}
	if !f.useAs(x, v.typ, "value") {
		return
	}
	if isMask(v.typ) {
		x = f.emit(code.SExt, heldAs(v.typ), x.id, 0, 0)
	}
	f.emit(code.Store, code.Void, v.slot, x.id, v.number)
}

// StackArray is a Pointer to room for so many values, which lasts until the routine returns. Its contents are not
// specified until they are stored. Like a constant it can be used in any block, and in a loop it is the same each time.
// It is aligned to the greatest power of two that divides the size of t, up to 16. Together a routine's arrays take
// at most 4 MiB, except in a coroutine.
func (f *Function) StackArray(t Type, length int) Value {
	if !f.isBuilding() || !f.isType(t) {
		return Value{}
	}
	if length < 1 || length > math.MaxInt32/t.Size() {
		return f.fail("an array of %v cannot have the length %d", t, length)
	}
	f.arrayBytes += length * t.Size()
	if f.arrayBytes > native.MaxFrameBytes && f.frame == nil {
		return f.fail("the arrays take %d bytes of the stack, and the limit is %d", f.arrayBytes, native.MaxFrameBytes)
	}
	return Value{f: f, id: f.draft.NewSlot(code.StackSlot{Type: t.code(), Count: length}), typ: code.Pointer}
}
