package combine

import (
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

func (c *Combiner) truncate(in ir.Inst) ir.Value {
	t := in.Type
	a := c.inst(in.A)
	if a.Op >= ir.Trunc && a.Op <= ir.SExt {
		return c.resize(a.Op, t, a.A)
	}
	if fold.IsWord(a.Type) {
		if k := c.bits.OfInst(&in); k.IsConstant() {
			return c.f.Const(t, k.One)
		}
		if x := c.agreeing(in.A, ir.LowBits(t.Bits())); x != in.A {
			return c.unary(ir.Trunc, t, x)
		}
	}
	const depth = 4
	if !isNative(t) && t != ir.I1 || !c.narrowingPays(in.A, t, depth) {
		return 0
	}
	if a.Op == ir.Select {
		return c.choose(a.A, c.unary(ir.Trunc, t, a.B), c.unary(ir.Trunc, t, a.C))
	}
	return c.binary(a.Op, c.unary(ir.Trunc, t, a.A), c.unary(ir.Trunc, t, a.B))
}

// narrowingPays reports whether v can be computed in the type t, and that gets rid of an extension. C promotes all
// arithmetic on char and short to int.
func (c *Combiner) narrowingPays(v ir.Value, t ir.Type, depth int) bool {
	in := c.inst(v)
	if in.Op == ir.ZExt || in.Op == ir.SExt {
		return c.f.TypeOf(in.A) == t || c.hasOneUse(v) && c.f.TypeOf(in.A) != ir.I1
	}
	if depth == 0 || !c.hasOneUse(v) {
		return false
	}
	depth--
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return c.narrowingPays(in.A, t, depth) || c.narrowingPays(in.B, t, depth)
	case ir.Select:
		return c.narrowingPays(in.B, t, depth) || c.narrowingPays(in.C, t, depth)
	case ir.Shl, ir.LShr, ir.AShr:
		if !fold.IsWord(in.Type) || c.bits.Of(in.B).Max() >= uint64(t.Bits()) {
			return false
		}
		losesBits := in.Op == ir.LShr && !c.fits(in.A, t) || in.Op == ir.AShr && c.bits.SignificantBits(in.A) > t.Bits()
		return !losesBits && c.narrowingPays(in.A, t, depth)
	}
	return false
}

func (c *Combiner) zeroExtend(in ir.Inst) ir.Value {
	a := c.inst(in.A)
	switch a.Op {
	case ir.ZExt:
		return c.unary(ir.ZExt, in.Type, a.A)
	case ir.Trunc:
		if c.fits(a.A, a.Type) {
			return c.resize(ir.ZExt, in.Type, a.A)
		}
		// The selectors extend from a register's low part at no more cost than a mask.
		if !isNative(a.Type) && fold.IsWord(c.f.TypeOf(a.A)) {
			return c.binaryImm(ir.And, c.resize(ir.ZExt, in.Type, a.A), ir.LowBits(a.Type.Bits()))
		}
	case ir.And:
		n, isConstant := c.constant(a.B)
		if x := c.inst(a.A); isConstant && x.Op == ir.Trunc && c.f.TypeOf(x.A) == in.Type && c.hasOneUse(in.A) {
			return c.binaryImm(ir.And, x.A, n)
		}
	case ir.ICmp:
		return c.testedBit(in.Type, a)
	}
	return 0
}

// testedBit is the one bit that a comparison tests, as the lowest of the type t.
func (c *Combiner) testedBit(t ir.Type, test ir.Inst) ir.Value {
	from := c.f.TypeOf(test.A)
	if !c.is(test.B, 0) {
		return 0
	}
	if test.Pred() == ir.SLT && from == t {
		return c.binaryImm(ir.LShr, test.A, uint64(t.Bits()-1))
	}
	if test.Pred() == ir.NE && c.bits.Of(test.A).Max() == 1 {
		return c.resize(ir.ZExt, t, test.A)
	}
	return 0
}

func (c *Combiner) signExtend(in ir.Inst) ir.Value {
	a := c.inst(in.A)
	switch {
	case a.Op == ir.SExt:
		return c.unary(ir.SExt, in.Type, a.A)
	case c.bits.IsNonNegative(in.A):
		return c.unary(ir.ZExt, in.Type, in.A)
	case a.Op == ir.Trunc && fold.IsWord(c.f.TypeOf(a.A)) && c.bits.SignificantBits(a.A) <= a.Type.Bits():
		return c.resize(ir.SExt, in.Type, a.A)
	}
	return 0
}

func (c *Combiner) bitcast(in ir.Inst) ir.Value {
	a := c.inst(in.A)
	switch {
	case a.Type == in.Type:
		// It is a freeze.
	case a.Op == ir.Bitcast && c.f.TypeOf(a.A) != a.Type:
		return c.unary(ir.Bitcast, in.Type, a.A)
	case a.Op == ir.Load && a.Flags.IsPlain() && c.hasOneUse(in.A) && isRegister(a.Type) && isRegister(in.Type):
		a.Type = in.Type
		load := c.f.InsertBefore(in.A, a)
		c.Adopt(load)
		return load
	}
	return 0
}

// isRegister reports whether one plain load reads a value of type t.
func isRegister(t ir.Type) bool {
	return isNative(t) || fold.IsFloat(t) || t.IsVector() && fold.HasImage(t) && t.TotalBits() >= 128
}
