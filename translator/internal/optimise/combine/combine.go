// Package combine rewrites instructions into cheaper or canonical ones, by looking at those that they use.
//
// The canonical forms are LLVM's, which the legalizer and the selectors match: a constant is the right operand, a
// comparison with one is strict, and arithmetic is as narrow as its operands and its result allow. Floats are
// rewritten only where the result is the same.
//
// One walk visits each instruction after its operands. A rule returns the value that replaces the instruction, or
// zero. It makes new instructions with build, which applies the rules to those too, so there is no worklist.
package combine

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// A Combiner keeps its buffers between functions. Between Start and the next Commit it counts uses, and drops what
// has none, so any edit that adds a use must go through it.
type Combiner struct {
	// OnlyFolds turns off the rules, and leaves what package fold does.
	OnlyFolds bool

	f    *edit.Func
	bits fold.Bits
	uses []int32
	dead []ir.Value

	// at is the instruction being visited, and made has those that were inserted before it.
	at   ir.Value
	made []ir.Value
	// fuel is how many more of those may be rewritten in their turn.
	fuel int
	// steps is how many more values the search for a permutation of bytes may look at.
	steps int
	// loads lists the latest loads of the block, back to the last instruction that may write.
	loads []ir.Value
	// stores lists those of bytes, back to the last instruction that is none and touches memory.
	stores []ir.Value
	// division is the latest of the block, by a divisor that is not a constant.
	division ir.Value
	block    ir.Block
}

const (
	maxFuel  = 32
	maxLoads = 32
)

// Run is the pass.
func (c *Combiner) Run(f *edit.Func) {
	c.Start(f)
	for _, b := range f.Order {
		for _, v := range f.BlockCode(b) {
			c.Visit(v)
		}
	}
}

// Start prepares to visit the instructions of a committed function.
func (c *Combiner) Start(f *edit.Func) {
	c.f = f
	c.bits.Reset(f.Func)
	c.division = 0
	c.loads, c.stores = c.loads[:0], c.stores[:0]
	c.uses = arena.Remake(c.uses, len(f.Insts))
	for _, v := range f.Code {
		c.Adopt(v)
	}
}

// Adopt counts the uses that an instruction makes.
func (c *Combiner) Adopt(v ir.Value) {
	c.grow()
	var buffer [3]ir.Value
	fixed, list := c.f.Operands(&c.f.Insts[v], &buffer)
	for _, operand := range fixed {
		c.uses[c.f.Resolve(operand)]++
	}
	for _, operand := range list {
		c.uses[c.f.Resolve(operand)]++
	}
}

func (c *Combiner) grow() {
	if missing := len(c.f.Insts) - len(c.uses); missing > 0 {
		c.uses = append(c.uses, make([]int32, missing)...)
	}
}

// Visit simplifies an instruction, which may leave it a Nop or a Copy. It returns the instructions that it has
// inserted, of which some may be gone again.
func (c *Combiner) Visit(v ir.Value) (made []ir.Value) {
	f := c.f
	c.made = c.made[:0]
	if f.Insts[v].Op <= ir.Copy {
		return nil
	}
	if c.uses[v] == 0 && c.isRemovable(v) {
		c.Remove(v)
		return nil
	}
	f.ResolveOperands(v)
	c.at = v
	c.fuel = maxFuel
	if b := f.BlockOf(v); b != c.block {
		c.block, c.division = b, 0
		c.loads, c.stores = c.loads[:0], c.stores[:0]
	}
	in := f.Insts[v]
	if simpler := c.simplify(&in); simpler != 0 {
		c.Replace(v, simpler)
	} else if f.Insts[v].Op != ir.Nop {
		// Canonicalizing has changed only the order of the operands, and constants.
		f.Insts[v] = in
		c.statement(v, in)
		if in.Op >= ir.UDiv && in.Op <= ir.SRem {
			c.shareDivision(v, in)
		}
	}
	for _, m := range slices.Backward(c.made) {
		if c.uses[m] == 0 && c.isRemovable(m) {
			c.Remove(m)
		}
	}
	return c.made
}

func (c *Combiner) isRemovable(v ir.Value) bool {
	in := &c.f.Insts[v]
	stays := ir.WritesMemory | ir.IsObservable
	if c.f.HasStrictFloats {
		stays |= ir.UsesFloatState
	}
	return in.Op > ir.Copy && in.Op != ir.Param && c.f.EffectsOf(in)&stays == 0
}

// Replace is edit.Func.Replace, and drops what only v has used.
func (c *Combiner) Replace(v, by ir.Value) {
	by = c.f.Resolve(by)
	c.grow()
	c.uses[by] += c.uses[v]
	c.queueOperands(v)
	c.f.Replace(v, by)
	c.release()
}

// Remove is edit.Func.Remove, and drops what only v has used.
func (c *Combiner) Remove(v ir.Value) {
	c.grow()
	c.queueOperands(v)
	c.f.Remove(v)
	c.release()
}

// Change puts another instruction, which computes the same, in the place of v.
func (c *Combiner) Change(v ir.Value, in ir.Inst) {
	c.queueOperands(v)
	c.f.Insts[v] = in
	c.f.Changed()
	c.Adopt(v)
	c.release()
}

// Substitute makes an instruction use a constant in the place of one of its operands.
func (c *Combiner) Substitute(v, operand, constant ir.Value) {
	c.grow()
	c.f.MapOperands(v, func(old ir.Value) ir.Value {
		if old != operand {
			return old
		}
		c.dead = append(c.dead, old)
		return constant
	})
	c.f.Changed()
	c.release()
}

func (c *Combiner) queueOperands(v ir.Value) {
	var buffer [3]ir.Value
	fixed, list := c.f.Operands(&c.f.Insts[v], &buffer)
	c.dead = append(c.dead, fixed...)
	c.dead = append(c.dead, list...)
}

// release takes one use from each of the queued values.
func (c *Combiner) release() {
	for len(c.dead) > 0 {
		v := c.f.Resolve(c.dead[len(c.dead)-1])
		c.dead = c.dead[:len(c.dead)-1]
		c.uses[v]--
		if c.uses[v] == 0 && c.isRemovable(v) {
			c.queueOperands(v)
			c.f.Remove(v)
		}
	}
}

// simplify canonicalizes an instruction, and returns a value to use in its place, or zero.
func (c *Combiner) simplify(in *ir.Inst) ir.Value {
	c.canonicalize(in)
	if v := fold.Inst(c.f, in); v != 0 || c.fuel == 0 || c.OnlyFolds {
		return v
	}
	c.fuel--
	return c.rewrite(*in)
}

func (c *Combiner) canonicalize(in *ir.Inst) {
	f := c.f
	if in.Op > ir.FCmp {
		return
	}
	if f.Insts[in.A].Op.IsConstant() && !f.Insts[in.B].Op.IsConstant() || c.isNumber(in.A) && in.B != 0 {
		switch {
		case in.Op == ir.ICmp || in.Op == ir.FCmp:
			*in = ir.MakeCompare(in.Op, in.Pred().Swapped(), in.Type, in.B, in.A)
		case fold.IsCommutative(in.Op):
			in.A, in.B = in.B, in.A
		}
	}
	n, isConstant := c.constant(in.B)
	switch t := f.TypeOf(in.B); {
	case !isConstant:
	case in.Op == ir.Sub:
		in.Op = ir.Add
		in.B = f.Const(t, -n)
		if n == fold.SignBit(t.Bits()) {
			in.Flags = 0
		}
	case in.Op == ir.ICmp && in.Pred() > ir.NE:
		if p, bound, ok := asComparison(t.Bits(), fold.RangeOf(in.Pred(), t.Bits(), n)); ok {
			*in = ir.MakeCompare(ir.ICmp, p, ir.I1, in.A, f.Const(t, bound))
		}
	}
}

func (c *Combiner) rewrite(in ir.Inst) ir.Value {
	if v := c.distribute(in); v != 0 {
		return v
	}
	switch op := in.Op; {
	case op == ir.Phi:
		return c.phi(in)
	case op == ir.Offset:
		return c.offset(in)
	case op == ir.Select:
		return c.choice(in)
	case op == ir.Bitcast:
		return c.bitcast(in)
	case op == ir.InsertLane:
		return c.insertLane(in)
	case op == ir.Shuffle:
		return c.shuffle(in)
	case op == ir.Intrinsic:
		return c.intrinsic(in)
	case op > ir.FCmp:
		return 0
	case in.Type.IsFloat() || op == ir.FCmp:
		return c.float(in)
	case op == ir.Trunc && fold.IsWord(in.Type):
		return c.truncate(in)
	case !fold.IsWord(in.Type) || !fold.IsWord(c.f.TypeOf(in.A)):
		return 0
	case op == ir.ICmp:
		return c.comparison(in)
	}
	if k := c.bits.OfInst(&in); k.IsConstant() {
		return c.f.Const(in.Type, k.One)
	}
	return c.integer(in)
}

// integer rewrites an operation whose operands and result are integers of up to 64 bits.
func (c *Combiner) integer(in ir.Inst) ir.Value {
	switch in.Op {
	case ir.Add:
		return c.add(in)
	case ir.Sub:
		return c.subtract(in)
	case ir.Mul:
		return c.multiply(in)
	case ir.UDiv, ir.URem:
		return c.divideUnsigned(in)
	case ir.SDiv, ir.SRem:
		return c.divideSigned(in)
	case ir.Shl, ir.LShr, ir.AShr:
		return c.shift(in)
	case ir.And, ir.Or, ir.Xor:
		return c.logic(in)
	case ir.ZExt:
		return c.zeroExtend(in)
	case ir.SExt:
		return c.signExtend(in)
	case ir.Abs:
		if c.bits.IsNonNegative(in.A) {
			return in.A
		}
	}
	return 0
}
