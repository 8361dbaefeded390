package combine

import (
	"math"

	"example.com/sz/translator/internal/fold"
	"example.com/sz/translator/internal/ir"
)

// float rewrites an operation that makes or compares floats. The result stays the same, but for which NaN it is.
func (c *Combiner) float(in ir.Inst) ir.Value {
	if c.f.HasStrictFloats {
		return 0
	}
	a, b := c.inst(in.A), c.inst(in.B)
	switch {
	case (in.Op == ir.FAdd || in.Op == ir.FSub) && b.Op == ir.FNeg:
		return c.binary(ir.FAdd+ir.FSub-in.Op, in.A, b.A)
	case in.Op == ir.FAdd && a.Op == ir.FNeg:
		return c.binary(ir.FSub, in.B, a.A)
	case (in.Op == ir.FMul || in.Op == ir.FDiv) && a.Op == ir.FNeg && b.Op == ir.FNeg:
		return c.binary(in.Op, a.A, b.A)
	case in.Op == ir.FAbs && a.Op == ir.FNeg:
		return c.unary(ir.FAbs, in.Type, a.A)
	case in.Op == ir.FDiv && b.Op == ir.Const && fold.IsFloat(in.Type):
		return c.divideByPowerOfTwo(in.A, fold.Float(in.Type, b.Bits()))
	case in.Op == ir.UIToFP && a.Type >= ir.I32 && c.bits.IsNonNegative(in.A):
		return c.unary(ir.SIToFP, in.Type, in.A)
	case in.Op == ir.FPExt && a.Op == ir.FPExt:
		return c.unary(ir.FPExt, in.Type, a.A)
	case in.Op == ir.FCmp && a.Op == ir.FPExt:
		if x, y := c.asFloat(in.A), c.asFloat(in.B); x != 0 && y != 0 {
			return c.build(ir.MakeCompare(ir.FCmp, in.Pred(), in.Type, x, y))
		}
	case in.Op == ir.FPTrunc && in.Type == ir.F32 && a.Type == ir.F64 && c.hasOneUse(in.A):
		return c.narrowFloat(a)
	}
	return 0
}

func (c *Combiner) divideByPowerOfTwo(x ir.Value, divisor float64) ir.Value {
	// Within this, the reciprocal is a normal float.
	const maxExponent = 120
	fraction, exponent := math.Frexp(divisor)
	if math.Abs(fraction) != 0.5 || max(exponent, -exponent) > maxExponent {
		return 0
	}
	t := c.f.TypeOf(x)
	return c.binary(ir.FMul, x, c.f.Const(t, fold.FloatBits(t, 1/divisor)))
}

// asFloat is the F32 that equals an F64, or zero.
func (c *Combiner) asFloat(v ir.Value) ir.Value {
	switch in := c.inst(v); {
	case in.Type != ir.F64:
	case in.Op == ir.FPExt && c.f.TypeOf(in.A) == ir.F32:
		return in.A
	case in.Op == ir.Const:
		if x := fold.Float(ir.F64, in.Bits()); float64(float32(x)) == x {
			return c.f.Const(ir.F32, fold.FloatBits(ir.F32, x))
		}
	}
	return 0
}

// narrowFloat does on floats an operation on doubles whose result is rounded to a float. A double has over twice the
// digits, so rounding twice changes nothing.
func (c *Combiner) narrowFloat(in ir.Inst) ir.Value {
	switch in.Op {
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv:
		if x, y := c.asFloat(in.A), c.asFloat(in.B); x != 0 && y != 0 {
			return c.binary(in.Op, x, y)
		}
	case ir.FNeg, ir.FAbs, ir.Sqrt:
		if x := c.asFloat(in.A); x != 0 {
			return c.unary(in.Op, ir.F32, x)
		}
	}
	return 0
}
