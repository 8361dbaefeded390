package combine

import (
	"math/bits"

	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

func (c *Combiner) add(in ir.Inst) ir.Value {
	if in.Type == ir.I1 {
		return c.binary(ir.Xor, in.A, in.B)
	}
	if n, ok := c.constant(in.B); ok {
		return c.addConstant(in, n)
	}
	if in.A == in.B {
		return c.binaryImm(ir.Shl, in.A, 1)
	}
	if x := c.negated(in.B); x != 0 {
		return c.binary(ir.Sub, in.A, x)
	}
	if x := c.negated(in.A); x != 0 {
		return c.binary(ir.Sub, in.B, x)
	}
	if c.bits.Of(in.A).Max()&c.bits.Of(in.B).Max() == 0 {
		return c.permutation(in)
	}
	return 0
}

func (c *Combiner) addConstant(in ir.Inst, n uint64) ir.Value {
	a := c.inst(in.A)
	if x, m, ok := c.withConstant(in.A, ir.Add); ok {
		sum := ir.Inst{Op: ir.Add, Type: in.Type, A: x, B: c.f.Const(in.Type, m+n)}
		if in.HasNoSignedWrap() && a.HasNoSignedWrap() && !fold.OverflowsSigned(ir.Add, in.Type.Bits(), m, n) {
			sum.MarkNoSignedWrap()
		}
		return c.build(sum)
	}
	if a.Op == ir.Sub && c.isNumber(a.A) {
		return c.binary(ir.Sub, c.binaryImm(ir.Add, a.A, n), a.B)
	}
	if x := c.inverted(in.A); x != 0 {
		return c.binary(ir.Sub, c.f.Const(in.Type, n-1), x)
	}
	return 0
}

func (c *Combiner) subtract(in ir.Inst) ir.Value {
	a, b := c.inst(in.A), c.inst(in.B)
	if x := c.negated(in.B); x != 0 {
		return c.binary(ir.Add, in.A, x)
	}
	if n, ok := c.constant(in.A); ok {
		return c.subtractFromConstant(in, n)
	}
	switch {
	case in.Type == ir.I1:
		return c.binary(ir.Xor, in.A, in.B)
	case b.Op == ir.Add && b.A == in.A:
		return c.negate(b.B)
	case b.Op == ir.Add && b.B == in.A:
		return c.negate(b.A)
	case a.Op == ir.Sub && a.A == in.B:
		return c.negate(a.B)
	case a.Op == ir.Add && b.Op == ir.Add && a.A == b.A:
		return c.binary(ir.Sub, a.B, b.B)
	case a.Op == ir.Add && b.Op == ir.Add && a.B == b.B:
		return c.binary(ir.Sub, a.A, b.A)
	case a.Op == ir.Offset && a.A == in.B:
		return c.displacement(a)
	case a.Op == ir.Offset && b.Op == ir.Offset && a.A == b.A && (a.B == 0 || b.B == 0 || c.hasOneUse(in.A)):
		return c.binary(ir.Sub, c.displacement(a), c.displacement(b))
	}
	return 0
}

func (c *Combiner) subtractFromConstant(in ir.Inst, n uint64) ir.Value {
	b := c.inst(in.B)
	if x, m, ok := c.withConstant(in.B, ir.Add); ok {
		return c.binary(ir.Sub, c.f.Const(in.Type, n-m), x)
	}
	switch {
	case c.is(in.A, -1):
		return c.not(in.B)
	case b.Op == ir.Sub && c.isNumber(b.A):
		return c.binaryImm(ir.Add, b.B, n-c.f.Insts[b.A].Bits())
	case n == 0 && b.Op == ir.Sub && c.hasOneUse(in.B):
		return c.binary(ir.Sub, b.B, b.A)
	case n == 0 && b.Op == ir.ZExt && c.f.TypeOf(b.A) == ir.I1:
		return c.unary(ir.SExt, in.Type, b.A)
	}
	return 0
}

func (c *Combiner) multiply(in ir.Inst) ir.Value {
	n, isConstant := c.constant(in.B)
	if !isConstant {
		if one := c.inst(in.B); one.Op == ir.Shl && c.is(one.A, 1) {
			return c.binary(ir.Shl, in.A, one.B)
		}
		return 0
	}
	if x, m, ok := c.withConstant(in.A, ir.Mul); ok && c.hasOneUse(in.A) {
		return c.binaryImm(ir.Mul, x, m*n)
	}
	if x, m, ok := c.withConstant(in.A, ir.Shl); ok && c.hasOneUse(in.A) {
		return c.binaryImm(ir.Mul, x, n<<m)
	}
	a := c.inst(in.A)
	switch {
	case a.Op == ir.SDiv && a.IsExact() && a.B == in.B:
		return a.A
	case ir.IsPow2(n):
		shift := ir.Inst{Op: ir.Shl, Type: in.Type, A: in.A, B: c.f.Const(in.Type, log2(n))}
		if in.HasNoSignedWrap() && n != fold.SignBit(in.Type.Bits()) {
			shift.MarkNoSignedWrap()
		}
		return c.build(shift)
	case c.is(in.B, -1):
		return c.negate(in.A)
	}
	return c.scaleSum(in, n)
}

// scaleSum rewrites (x + m) * n as x*n + m*n, whose constant an address can take. It leaves a sum that is narrower
// than an address, which would lose nsw.
func (c *Combiner) scaleSum(in ir.Inst, n uint64) ir.Value {
	x, m, ok := c.withConstant(in.A, ir.Add)
	if !ok || !c.hasOneUse(in.A) || in.Type != c.f.Module.Layout.Word {
		return 0
	}
	if product := fold.Signed(in.Type.Bits(), m*n); product != int64(int32(product)) {
		return 0
	}
	return c.binaryImm(ir.Add, c.binaryImm(ir.Mul, x, n), m*n)
}

func log2(n uint64) uint64 { return uint64(bits.TrailingZeros64(n)) }

func (c *Combiner) divideUnsigned(in ir.Inst) ir.Value {
	isQuotient := in.Op == ir.UDiv
	n, isConstant := c.constant(in.B)
	a, b := c.inst(in.A), c.inst(in.B)
	isShiftedOne := b.Op == ir.Shl && c.is(b.A, 1)
	switch {
	case isConstant && ir.IsPow2(n) && isQuotient:
		return c.binaryImm(ir.LShr, in.A, log2(n))
	case isShiftedOne && isQuotient:
		return c.binary(ir.LShr, in.A, b.B)
	case isConstant && ir.IsPow2(n), isShiftedOne:
		return c.binary(ir.And, in.A, c.binaryImm(ir.Add, in.B, ^uint64(0)))
	case !isQuotient && c.bits.Of(in.A).Max() < c.bits.Of(in.B).One:
		return in.A
	case in.Type == ir.I64 && a.Op == ir.ZExt && c.fits(in.A, ir.I32) && c.fits(in.B, ir.I32):
		narrow := c.binary(in.Op, c.unary(ir.Trunc, ir.I32, in.A), c.unary(ir.Trunc, ir.I32, in.B))
		return c.unary(ir.ZExt, in.Type, narrow)
	}
	return 0
}

// fits reports whether v is known to be an unsigned number of type t.
func (c *Combiner) fits(v ir.Value, t ir.Type) bool {
	return fold.IsWord(c.f.TypeOf(v)) && c.bits.Of(v).Max() <= ir.LowBits(t.Bits())
}

func (c *Combiner) divideSigned(in ir.Inst) ir.Value {
	if c.bits.IsNonNegative(in.B) && c.bits.IsNonNegative(in.A) {
		return c.binary(in.Op-ir.SDiv+ir.UDiv, in.A, in.B)
	}
	n, isConstant := c.constant(in.B)
	a := c.inst(in.A)
	switch {
	case !isConstant || in.Op == ir.SRem:
	case c.is(in.B, -1):
		return c.negate(in.A)
	case a.Op == ir.Mul && a.B == in.B && a.HasNoSignedWrap():
		return a.A
	case in.IsExact() && ir.IsPow2(n) && n != fold.SignBit(in.Type.Bits()):
		shift := ir.Inst{Op: ir.AShr, Type: in.Type, A: in.A, B: c.f.Const(in.Type, log2(n))}
		shift.MarkExact()
		return c.build(shift)
	}
	return 0
}

// shareDivision gets a remainder from the quotient of the same operands, whichever comes first.
func (c *Combiner) shareDivision(v ir.Value, in ir.Inst) {
	if c.OnlyFolds || !fold.IsWord(in.Type) || c.isNumber(in.B) {
		return
	}
	first, earlier := c.division, c.inst(c.division)
	c.division = v
	if earlier.A != in.A || earlier.B != in.B || earlier.IsExact() {
		return
	}
	remainderFrom := func(quotient ir.Value) ir.Value {
		return c.binary(ir.Sub, in.A, c.binary(ir.Mul, quotient, in.B))
	}
	switch in.Op {
	case ir.URem, ir.SRem:
		if earlier.Op == in.Op-ir.URem+ir.UDiv {
			c.Replace(v, remainderFrom(first))
		}
	default:
		if earlier.Op == in.Op-ir.UDiv+ir.URem {
			c.at = first
			made := len(c.made)
			quotient := c.insert(ir.Inst{Op: in.Op, Type: in.Type, A: in.A, B: in.B})
			c.Replace(v, quotient)
			c.Replace(first, remainderFrom(quotient))
			// GVN would take what follows them in the block to dominate them.
			c.made = c.made[:made]
		}
	}
}

func (c *Combiner) shift(in ir.Inst) ir.Value {
	if in.Op == ir.AShr && !in.IsExact() && c.bits.IsNonNegative(in.A) {
		return c.binary(ir.LShr, in.A, in.B)
	}
	n, isConstant := c.constant(in.B)
	if !isConstant {
		return 0
	}
	mask := ir.LowBits(in.Type.Bits())
	demanded := mask << n & mask
	if in.Op == ir.Shl {
		demanded = mask >> n
	}
	if x := c.agreeing(in.A, demanded); x != in.A {
		return c.binary(in.Op, x, in.B)
	}
	a := c.inst(in.A)
	if a.Op >= ir.Shl && a.Op <= ir.AShr {
		if m, ok := c.constant(a.B); ok && m < uint64(in.Type.Bits()) {
			return c.shiftTwice(in, a, n, m)
		}
	}
	if in.Op != ir.Shl {
		return 0
	}
	if x, m, ok := c.withConstant(in.A, ir.Mul); ok && c.hasOneUse(in.A) {
		return c.binaryImm(ir.Mul, x, m<<n)
	}
	return c.scaleSum(in, 1<<n)
}

// shiftTwice rewrites a shift by n of a shift by m.
func (c *Combiner) shiftTwice(outer, inner ir.Inst, n, m uint64) ir.Value {
	width := uint64(outer.Type.Bits())
	mask := ir.LowBits(int(width))
	switch {
	case outer.Op == inner.Op && outer.Op == ir.AShr:
		return c.binaryImm(ir.AShr, inner.A, min(n+m, width-1))
	case outer.Op == inner.Op:
		if n+m >= width {
			return c.f.Zero(outer.Type)
		}
		return c.binaryImm(outer.Op, inner.A, n+m)
	case outer.Op == ir.Shl && inner.IsExact() && n >= m:
		return c.binaryImm(ir.Shl, inner.A, n-m)
	case outer.Op == ir.LShr && inner.Op == ir.AShr && n == width-1:
		return c.binaryImm(ir.LShr, inner.A, n)
	case n != m:
	case outer.Op == ir.Shl:
		return c.binaryImm(ir.And, inner.A, mask<<n)
	case outer.Op == ir.LShr && inner.Op == ir.Shl:
		return c.binaryImm(ir.And, inner.A, mask>>n)
	case inner.Op != ir.Shl:
	case inner.HasNoSignedWrap() || c.bits.SignificantBits(inner.A) <= int(width-n):
		return inner.A
	case isNative(ir.Int(int(width-n))) && c.hasOneUse(outer.A):
		return c.unary(ir.SExt, outer.Type, c.unary(ir.Trunc, ir.Int(int(width-n)), inner.A))
	}
	return 0
}
