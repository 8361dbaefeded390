package combine

import (
	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// asComparison is the canonical comparison with a constant that tests for a range, if one does.
func asComparison(width int, r fold.Range) (p ir.Pred, bound uint64, ok bool) {
	sign := fold.SignBit(width)
	switch {
	case r.IsEmpty() || r.IsFull():
	case r.Span() == 0:
		return ir.EQ, r.First, true
	case r.Complement().Span() == 0:
		return ir.NE, r.Last + 1, true
	case r.First == sign:
		return ir.SLT, r.Last + 1, true
	case r.Last == sign-1 && (r.First == 0 || r.First > sign):
		return ir.SGT, r.First - 1, true
	case r.First == 0:
		return ir.ULT, r.Last + 1, true
	case r.Last == ir.LowBits(width):
		return ir.UGT, r.First - 1, true
	case r.Last == sign-1:
		return ir.SGT, r.First - 1, true
	}
	return 0, 0, false
}

// isInRange makes the test for a range.
func (c *Combiner) isInRange(x ir.Value, r fold.Range) ir.Value {
	if r.IsEmpty() || r.IsFull() {
		return c.boolean(r.IsFull())
	}
	if p, bound, ok := asComparison(c.f.TypeOf(x).Bits(), r); ok {
		return c.compareImm(p, x, bound)
	}
	if outside := r.Complement(); outside.Span() < r.Span() {
		return c.compareImm(ir.UGT, c.binaryImm(ir.Add, x, -outside.First), outside.Span())
	}
	return c.compareImm(ir.ULT, c.binaryImm(ir.Add, x, -r.First), r.Span()+1)
}

// comparison rewrites an ICmp of integers of up to 64 bits.
func (c *Combiner) comparison(in ir.Inst) ir.Value {
	if n, ok := c.constant(in.B); ok {
		return c.compareWithConstant(in, n)
	}
	p := in.Pred()
	a, b := c.inst(in.A), c.inst(in.B)
	isEquality := p <= ir.NE
	// A sum that does not wrap keeps the order of its operands.
	cancels := func(sum ir.Inst) bool {
		return sum.Op == ir.Add && (isEquality || p.IsSigned() && sum.HasNoSignedWrap())
	}
	switch {
	case a.Type == ir.I1 && p == ir.NE:
		return c.binary(ir.Xor, in.A, in.B)
	case a.Op == ir.ZExt && b.Op == ir.ZExt && c.f.TypeOf(a.A) == c.f.TypeOf(b.A):
		return c.compare(p.Unsigned(), a.A, b.A)
	case a.Op == ir.SExt && b.Op == ir.SExt && c.f.TypeOf(a.A) == c.f.TypeOf(b.A):
		return c.compare(p, a.A, b.A)
	case cancels(a) && a.A == in.B:
		return c.compareImm(p, a.B, 0)
	case cancels(b) && b.A == in.A:
		return c.compareImm(p.Swapped(), b.B, 0)
	case cancels(a) && cancels(b) && a.B == b.B && c.hasOneUse(in.A) && c.hasOneUse(in.B):
		return c.compare(p, a.A, b.A)
	case isEquality && a.Op == ir.Offset && a.A == in.B:
		return c.compareImm(p, c.displacement(a), 0)
	case isEquality && b.Op == ir.Offset && b.A == in.A:
		return c.compareImm(p, c.displacement(b), 0)
	case p == ir.ULT && a.Op == ir.URem && a.B == in.B:
		return c.boolean(true)
	}
	return 0
}

func (c *Combiner) compareWithConstant(in ir.Inst, n uint64) ir.Value {
	p := in.Pred()
	a := c.inst(in.A)
	width := a.Type.Bits()
	r := fold.RangeOf(p, width, n)
	k := c.bits.Of(in.A)
	possible := fold.Between(width, k.One, k.Max())
	switch {
	case r.Includes(possible):
		return c.boolean(true)
	case r.Complement().Includes(possible):
		return c.boolean(false)
	case p <= ir.NE && (n&k.Zero != 0 || ^n&k.One != 0):
		return c.boolean(p == ir.NE)
	case a.Type == ir.I1 && r.Contains(1):
		return in.A
	case a.Type == ir.I1:
		return c.not(in.A)
	case a.Op == ir.ZExt || a.Op == ir.SExt:
		return c.compareExtended(a, r)
	case a.Op == ir.Add && c.isNumber(a.B) && c.hasOneUse(in.A):
		return c.compareSum(in, a, r)
	case a.Op == ir.Sub && n == 0 && c.hasOneUse(in.A) && (p <= ir.NE || p.IsSigned() && a.HasNoSignedWrap()):
		return c.compare(p, a.A, a.B)
	case a.Op == ir.AShr && a.IsExact() && n == 0 && (p <= ir.NE || p.IsSigned()):
		return c.compareImm(p, a.A, 0)
	case p > ir.NE:
		return 0
	case n != 0 && n == k.Max() && ir.IsPow2(n):
		return c.compareImm(p.Inverse(), in.A, 0)
	case c.hasOneUse(in.A):
		return c.equality(p, a, n)
	}
	return 0
}

// compareExtended tests the narrow value instead.
func (c *Combiner) compareExtended(extension ir.Inst, r fold.Range) ir.Value {
	width, narrow := extension.Type.Bits(), c.f.TypeOf(extension.A).Bits()
	possible := fold.Between(width, 0, ir.LowBits(narrow))
	if extension.Op == ir.SExt {
		possible = possible.Plus(-fold.SignBit(narrow))
	}
	both, isOneRange := possible.Intersect(r)
	if !isOneRange {
		both, _ = possible.Intersect(r.Complement())
	}
	if both.IsEmpty() {
		return c.boolean(!isOneRange)
	}
	both = fold.Between(narrow, both.First, both.Last)
	if !isOneRange {
		both = both.Complement()
	}
	return c.isInRange(extension.A, both)
}

// compareSum moves the constant of a sum into the bound.
func (c *Combiner) compareSum(in, sum ir.Inst, r fold.Range) ir.Value {
	width := sum.Type.Bits()
	addend, bound := c.f.Insts[sum.B].Bits(), c.f.Insts[in.B].Bits()
	if in.Pred().IsSigned() && sum.HasNoSignedWrap() && !fold.OverflowsSigned(ir.Sub, width, bound, addend) {
		return c.compareImm(in.Pred(), sum.A, bound-addend)
	}
	if p, moved, ok := asComparison(width, r.Plus(-addend)); ok {
		return c.compareImm(p, sum.A, moved)
	}
	return 0
}

// equality rewrites the comparison of a with n, by EQ or NE.
func (c *Combiner) equality(p ir.Pred, a ir.Inst, n uint64) ir.Value {
	switch {
	case a.Op == ir.ByteSwap:
		return c.compare(p, a.A, c.unary(ir.ByteSwap, a.Type, c.f.Const(a.Type, n)))
	case a.Op == ir.Xor && n == 0:
		return c.compare(p, a.A, a.B)
	case a.Op == ir.Sub && c.isNumber(a.A):
		return c.compareImm(p, a.B, c.f.Insts[a.A].Bits()-n)
	case !a.Op.IsBinary() || !c.isNumber(a.B):
		return 0
	}
	m := c.f.Insts[a.B].Bits()
	width := a.Type.Bits()
	switch {
	case a.Op == ir.Xor:
		return c.compareImm(p, a.A, m^n)
	case n != 0:
	case a.Op == ir.SRem && ir.IsPow2(m):
		return c.compareImm(p, c.binaryImm(ir.And, a.A, m-1), 0)
	case a.Op == ir.LShr && m < 31:
		return c.isZeroAbove(p, a.A, 1<<m)
	case a.Op == ir.And && m == fold.SignBit(width):
		return c.isZeroAbove(p, a.A, m)
	case a.Op == ir.And:
		const maxImmediate = 1<<31 - 1
		x, by, ok := c.withConstant(a.A, ir.LShr)
		if ok && c.hasOneUse(a.A) && m <= maxImmediate>>by {
			return c.compareImm(p, c.binaryImm(ir.And, x, m<<by), 0)
		}
	}
	return 0
}

// isZeroAbove compares with zero the bits of x from a power of two up.
func (c *Combiner) isZeroAbove(p ir.Pred, x ir.Value, power uint64) ir.Value {
	if p == ir.EQ {
		return c.compareImm(ir.ULT, x, power)
	}
	return c.compareImm(ir.UGE, x, power)
}
