package spmd

import (
	"math"
	"slices"
)

// A Builder makes one Func.
type Builder struct {
	f         *Func
	home      []*region // where each value is defined
	available table
	open      []*region // from the function's body to the innermost
	label     *Label    // the innermost construct
	dead      bool
	jumpWork  int

	vars []binding
	log  []change
}

// NewBuilder starts a function.
func NewBuilder(name string) *Builder {
	const usualSize = 512
	body := &region{}
	return &Builder{
		f:         &Func{Name: name, body: body, insts: make([]inst, 1, usualSize)},
		home:      append(make([]*region, 0, usualSize), body),
		available: table{slots: make([]Value, 2*usualSize)},
		open:      []*region{body},
	}
}

// Func returns the function, which is complete whenever no construct is open.
func (b *Builder) Func() *Func { return b.f }

// Size measures the function so far, as a number of instructions and operands of jumps.
func (b *Builder) Size() int { return len(b.f.insts) + b.jumpWork }

// TypeOf returns the type of v.
func (b *Builder) TypeOf(v Value) Type { return b.f.insts[v].typ }

func (b *Builder) current() *region { return b.open[len(b.open)-1] }

// define makes a value that is in scope in r, but not in its list.
func (b *Builder) define(in inst, r *region) Value {
	b.f.insts = append(b.f.insts, in)
	b.home = append(b.home, r)
	return Value(len(b.f.insts) - 1)
}

// append adds an instruction that stays where the program has it.
func (b *Builder) append(in inst) Value {
	r := b.current()
	v := b.define(in, r)
	if !b.dead {
		r.list = append(r.list, v)
	}
	return v
}

// pure returns the value of a pure instruction. A new one goes before all the loops in which it is invariant: a
// construct joins the list around it only when it is complete, so appending to that list is enough.
func (b *Builder) pure(in inst) Value {
	slot := b.available.find(b.f.insts, in)
	if *slot != 0 && !b.home[*slot].closed {
		return *slot
	}
	depth := max(b.home[in.a].depth, b.home[in.b].depth, b.home[in.c].depth)
	for depth+1 < len(b.open) && !b.open[depth+1].isLoop {
		depth++
	}
	r := b.open[depth]
	v := b.define(in, r)
	r.list = append(r.list, v)
	b.available.fill(b.f.insts, slot, v)
	return v
}

// Constant returns the constant with those bits. True is 1.
func (b *Builder) Constant(t Type, bits uint32) Value {
	in := inst{op: opConstant, typ: t, imm: bits}
	slot := b.available.find(b.f.insts, in)
	v := *slot
	if v == 0 {
		v = b.define(in, b.f.body)
		b.available.fill(b.f.insts, slot, v)
	}
	return v
}

// Float returns a constant.
func (b *Builder) Float(x float32) Value { return b.Constant(Float, math.Float32bits(x)) }

// Int returns a constant, from the low 32 bits of n.
func (b *Builder) Int(n int) Value { return b.Constant(Int, uint32(n)) }

// Bool returns a constant.
func (b *Builder) Bool(x bool) Value {
	if x {
		return b.Constant(Bool, 1)
	}
	return b.Constant(Bool, 0)
}

// Bits returns the bits of v, if it is a constant.
func (b *Builder) Bits(v Value) (uint32, bool) {
	in := &b.f.insts[v]
	return in.imm, in.op == opConstant
}

// FloatValue returns the value of the Float v, if it is a constant.
func (b *Builder) FloatValue(v Value) (float32, bool) {
	bits, ok := b.Bits(v)
	return math.Float32frombits(bits), ok
}

// Frame returns the function's parameter.
func (b *Builder) Frame() Value { return b.pure(inst{op: opFrame, typ: Pointer}) }

// Lane returns the number of each lane, from 0.
func (b *Builder) Lane() Value { return b.pure(inst{op: opLane, typ: Int}) }

// Offset returns a pointer that is some bytes after p. Their number is signed, and must be the same in all lanes.
func (b *Builder) Offset(p, bytes Value) Value {
	return b.pure(inst{op: opOffset, typ: Pointer, a: p, b: bytes})
}

// Read returns an element of an array that does not change while the function runs. The index must be in range in
// every lane, and even where the program would not get here.
func (b *Builder) Read(t Type, array, index Value) Value {
	return b.pure(inst{op: opRead, typ: t, a: array, b: index})
}

// ReadPair is Read for two adjacent Ints, which takes half as many loads.
func (b *Builder) ReadPair(array, index Value) (first, second Value) {
	first = b.pure(inst{op: opReadPair, typ: Int, a: array, b: index})
	return first, b.pure(inst{op: opSecond, typ: Int, a: first})
}

// Load returns a slot of private memory, in which each lane has a word of its own. The slot must be in range in every
// lane.
func (b *Builder) Load(t Type, memory, slot Value) Value {
	return b.append(inst{op: opLoad, typ: t, a: memory, b: slot})
}

// Store sets a slot of private memory, in the active lanes.
func (b *Builder) Store(memory, slot, v Value) { b.append(inst{op: opStore, a: memory, b: slot, c: v}) }

// LoadRun returns consecutive words, one for each lane.
func (b *Builder) LoadRun(t Type, p Value) Value { return b.append(inst{op: opLoadRun, typ: t, a: p}) }

// StoreRun sets consecutive words, one for each lane. All lanes must be active.
func (b *Builder) StoreRun(p, v Value) { b.append(inst{op: opStoreRun, a: p, c: v}) }

// Call runs another function, with the same frame and the same lanes active.
func (b *Builder) Call(callee *Func) {
	i := slices.Index(b.f.callees, callee)
	if i < 0 {
		i = len(b.f.callees)
		b.f.callees = append(b.f.callees, callee)
	}
	b.append(inst{op: opCall, imm: uint32(i)})
}

// Host calls the Host of the Options, once for all lanes.
func (b *Builder) Host(request int) { b.append(inst{op: opHost, imm: uint32(request)}) }

// Poll returns from the function if another thread has set the word at flag.
func (b *Builder) Poll(flag Value) { b.append(inst{op: opPoll, a: flag}) }
