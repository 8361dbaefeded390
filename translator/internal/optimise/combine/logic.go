package combine

import (
	"math/bits"

	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// logic rewrites And, Or and Xor.
func (c *Combiner) logic(in ir.Inst) ir.Value {
	x, y := c.bits.Of(in.A), c.bits.Of(in.B)
	switch {
	case in.Op == ir.And && x.Max()&^y.One == 0, in.Op == ir.Or && y.Max()&^x.One == 0:
		return in.A
	case in.Op == ir.And && y.Max()&^x.One == 0, in.Op == ir.Or && x.Max()&^y.One == 0:
		return in.B
	case y.IsConstant() && c.isNumber(in.B):
		return c.logicWithConstant(in, y.One)
	case c.inverted(in.A) == in.B || c.inverted(in.B) == in.A:
		if in.Op == ir.And {
			return c.f.Zero(in.Type)
		}
		return c.f.Const(in.Type, ^uint64(0))
	}
	if in.Type == ir.I1 && in.Op != ir.Xor {
		if v := c.joinTests(in); v != 0 {
			return v
		}
	}
	if in.Op == ir.Or || in.Op == ir.Xor && x.Max()&y.Max() == 0 {
		if v := c.permutation(in); v != 0 {
			return v
		}
	}
	if !c.hasOneUse(in.A) || !c.hasOneUse(in.B) {
		return 0
	}
	return c.factor(in)
}

// factor takes out of a logical operation what both its operands do.
func (c *Combiner) factor(in ir.Inst) ir.Value {
	a, b := c.inst(in.A), c.inst(in.B)
	if x, y := c.inverted(in.A), c.inverted(in.B); x != 0 && y != 0 && in.Op != ir.Xor {
		return c.not(c.binary(ir.And+ir.Or-in.Op, x, y))
	}
	switch {
	case a.Op != b.Op:
	case a.Op == ir.ZExt && c.f.TypeOf(a.A) == ir.I1 && c.f.TypeOf(b.A) == ir.I1:
		return c.unary(ir.ZExt, in.Type, c.binary(in.Op, a.A, b.A))
	case a.Op != ir.And || in.Op == ir.And:
	case a.A == b.A:
		return c.binary(ir.And, a.A, c.binary(in.Op, a.B, b.B))
	case a.B == b.B:
		return c.binary(ir.And, c.binary(in.Op, a.A, b.A), a.B)
	default:
		if v := c.blend(a, b); v != 0 {
			return v
		}
		return c.blend(b, a)
	}
	return 0
}

// blend rewrites (m & x) | (~m & y), as in MD5 and SHA, to ((x ^ y) & m) ^ y.
func (c *Combiner) blend(set, unset ir.Inst) ir.Value {
	mask, y := c.inverted(unset.A), unset.B
	if mask == 0 {
		mask, y = c.inverted(unset.B), unset.A
	}
	if mask != set.A && mask != set.B {
		return 0
	}
	x := set.A + set.B - mask
	return c.binary(ir.Xor, c.binary(ir.And, c.binary(ir.Xor, x, y), mask), y)
}

func (c *Combiner) logicWithConstant(in ir.Inst, n uint64) ir.Value {
	a := c.inst(in.A)
	if x, m, ok := c.withConstant(in.A, in.Op); ok {
		both, _ := fold.Binary(in.Op, in.Type.Bits(), m, n)
		return c.binaryImm(in.Op, x, both)
	}
	switch {
	case in.Op == ir.And:
		return c.mask(in, n)
	case in.Op == ir.Or:
		if x := c.agreeing(in.A, ^n&ir.LowBits(in.Type.Bits())); x != in.A {
			return c.binary(ir.Or, x, in.B)
		}
	case !c.hasOneUse(in.A):
	case n == 1 && a.Op == ir.ZExt && c.f.TypeOf(a.A) == ir.I1:
		return c.unary(ir.ZExt, in.Type, c.not(a.A))
	case !c.is(in.B, -1):
	case a.Op == ir.ICmp || a.Op == ir.FCmp && !c.f.HasStrictFloats:
		return c.build(ir.MakeCompare(a.Op, a.Pred().Inverse(), a.Type, a.A, a.B))
	case a.Op == ir.Add && c.isNumber(a.B):
		return c.binary(ir.Sub, c.not(a.B), a.A)
	case a.Op == ir.Sub && c.isNumber(a.A):
		return c.binary(ir.Add, a.B, c.not(a.A))
	}
	return 0
}

// mask rewrites an And with a constant.
func (c *Combiner) mask(in ir.Inst, n uint64) ir.Value {
	if x := c.agreeing(in.A, n); x != in.A {
		return c.binary(ir.And, x, in.B)
	}
	a := c.inst(in.A)
	switch {
	case !c.hasOneUse(in.A):
	case a.Op == ir.SExt && n <= ir.LowBits(c.f.TypeOf(a.A).Bits()):
		return c.binary(ir.And, c.unary(ir.ZExt, in.Type, a.A), in.B)
	case a.Op == ir.AShr && c.isNumber(a.B) && n <= ir.LowBits(in.Type.Bits())>>c.f.Insts[a.B].Bits():
		return c.binary(ir.And, c.binary(ir.LShr, a.A, a.B), in.B)
	}
	return 0
}

// agreeing returns v, or an operand at some depth that has the same demanded bits. That is how reading a bit-field
// finds what was written to it.
func (c *Combiner) agreeing(v ir.Value, demanded uint64) ir.Value {
	const maxSteps = 6
	for range maxSteps {
		in := &c.f.Insts[v]
		matter := demanded
		switch in.Op {
		case ir.And, ir.Or, ir.Xor:
		case ir.Add:
			matter = ir.LowBits(bits.Len64(demanded))
		default:
			return v
		}
		neutralInA, neutralInB := c.bits.Of(in.A).Zero, c.bits.Of(in.B).Zero
		if in.Op == ir.And {
			neutralInA, neutralInB = c.bits.Of(in.A).One, c.bits.Of(in.B).One
		}
		switch {
		case matter&^neutralInB == 0:
			v = in.A
		case matter&^neutralInA == 0:
			v = in.B
		default:
			return v
		}
	}
	return v
}

// joinTests makes one comparison of the And or Or of two.
func (c *Combiner) joinTests(in ir.Inst) ir.Value {
	a, b := c.inst(in.A), c.inst(in.B)
	if a.Op != ir.ICmp || b.Op != ir.ICmp {
		return 0
	}
	if a.A == b.B && a.B == b.A {
		b = ir.MakeCompare(ir.ICmp, b.Pred().Swapped(), ir.I1, b.B, b.A)
	}
	if a.A == b.A && a.B == b.B && a.Pred() == b.Pred().Inverse() {
		return c.boolean(in.Op == ir.Or)
	}
	x, first := fold.Tested(c.f, &a)
	y, second := fold.Tested(c.f, &b)
	if x == 0 || x != y {
		return c.joinBitTests(in.Op, a, b)
	}
	if in.Op == ir.Or {
		first, second = first.Complement(), second.Complement()
	}
	both, ok := first.Intersect(second)
	if !ok {
		return 0
	}
	if in.Op == ir.Or {
		both = both.Complement()
	}
	return c.isInRange(x, both)
}

// joinBitTests rewrites "x&m == 0 and x&n == 0", and its inverse.
func (c *Combiner) joinBitTests(op ir.Op, a, b ir.Inst) ir.Value {
	p := ir.EQ
	if op == ir.Or {
		p = ir.NE
	}
	x, m, isMasked := c.withConstant(a.A, ir.And)
	y, n, isOtherMasked := c.withConstant(b.A, ir.And)
	if !isMasked || !isOtherMasked || x != y || a.Pred() != p || b.Pred() != p || !c.is(a.B, 0) || !c.is(b.B, 0) {
		return 0
	}
	return c.compareImm(p, c.binaryImm(ir.And, x, m|n), 0)
}
