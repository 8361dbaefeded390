package fold

import (
	"math"

	"example.com/sz/translator/internal/ir"
)

// This file evaluates floats and doubles, rounding to nearest. Arithmetic on floats is done on doubles, which have
// enough bits that rounding twice gives the same result. Whatever makes a NaN is left to the machine, since machines
// differ in which one they make.

// Float is the number that the bits of an F32 or F64 stand for.
func Float(t ir.Type, bits uint64) float64 {
	if t == ir.F32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// FloatBits rounds a number to an F32 or F64.
func FloatBits(t ir.Type, x float64) uint64 {
	if t == ir.F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// IsFloat reports whether t is F32 or F64.
func IsFloat(t ir.Type) bool { return t == ir.F32 || t == ir.F64 }

func float(in *ir.Inst, from, to ir.Type, a, b uint64) (bits uint64, ok bool) {
	switch {
	case in.Op == ir.FNeg:
		return a ^ SignBit(to.Bits()), true
	case in.Op == ir.FAbs:
		return a &^ SignBit(to.Bits()), true
	case from.IsFloat() && !IsFloat(from), to.IsFloat() && !IsFloat(to):
		return 0, false
	case from.IsInt():
		return intToFloat(in.Op, from, to, a), true
	}
	x, y := Float(from, a), Float(from, b)
	switch in.Op {
	case ir.FCmp:
		return boolean(in.Pred()&relation(x, y) != 0), true
	case ir.FPToSI:
		limit := math.Ldexp(1, to.Bits()-1)
		return uint64(int64(x)), math.Trunc(x) >= -limit && x < limit
	case ir.FPToUI:
		return uint64(math.Abs(x)), x > -1 && x < math.Ldexp(1, to.Bits())
	case ir.FPTrunc, ir.FPExt:
	case ir.FAdd:
		x += y
	case ir.FSub:
		x -= y
	case ir.FMul:
		x *= y
	case ir.FDiv:
		x /= y
	case ir.FRem:
		x = math.Mod(x, y)
	case ir.Sqrt:
		x = math.Sqrt(x)
	default:
		return 0, false
	}
	return FloatBits(to, x), !math.IsNaN(x)
}

// relation is the one bit of a predicate that holds for two numbers.
func relation(x, y float64) ir.Pred {
	switch {
	case x == y:
		return ir.FOEQ
	case x > y:
		return ir.FOGT
	case x < y:
		return ir.FOLT
	}
	return ir.FUNO
}

// intToFloat rounds once, which going through a double would not.
func intToFloat(op ir.Op, from, to ir.Type, a uint64) uint64 {
	signed := Signed(from.Bits(), a)
	switch {
	case op == ir.SIToFP && to == ir.F32:
		return uint64(math.Float32bits(float32(signed)))
	case op == ir.SIToFP:
		return math.Float64bits(float64(signed))
	case to == ir.F32:
		return uint64(math.Float32bits(float32(a)))
	}
	return math.Float64bits(float64(a))
}
