// Package mathlib builds the built-in functions of SkSL from arithmetic, with no branches and no tables, so that they
// run in all lanes at once.
//
// A function that GLSL defines by a formula is that formula, in the order of operations that Skia uses and with no
// fused multiplications, so it gives Skia's bits. The others reduce their argument to a short interval and evaluate a
// polynomial there. Its coefficients are the minimax ones, from Remez's exchange algorithm, for the form and the
// interval that its comment gives.
package mathlib

import (
	"math"
	"slices"

	"example.com/sz/sksl/internal/spmd"
)

// A Value is one number in each lane.
type Value = spmd.Value

// Math adds the functions to a builder. They take and give Floats, unless they say otherwise.
type Math struct{ *spmd.Builder }

const (
	signBit      = 1 << 31
	fractionBits = 23
	exponentBias = 127
)

func (m Math) bits(x Value) Value { return m.Unary(spmd.Bitcast, x) }

func (m Math) infinity() Value { return m.Float(float32(math.Inf(1))) }

func (m Math) abs(x Value) Value { return m.Unary(spmd.Abs, x) }

// flipSign negates x where the Int sign, which has no other bits, has its sign bit.
func (m Math) flipSign(x, sign Value) Value { return m.bits(m.Binary(spmd.Xor, m.bits(x), sign)) }

// WithSignOf gives x, which is not negative, the sign of y.
func (m Math) WithSignOf(x, y Value) Value {
	return m.flipSign(x, m.Binary(spmd.And, m.bits(y), m.Constant(spmd.Int, signBit)))
}

// polynomial evaluates by Horner's rule. The constant term comes first.
func (m Math) polynomial(x Value, coefficients ...float32) Value {
	last := len(coefficients) - 1
	sum := m.Float(coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		sum = m.MulAdd(sum, x, m.Float(c))
	}
	return sum
}

// limit clamps x, and keeps a NaN.
func (m Math) limit(x Value, low, high float32) Value {
	return m.Min(m.Float(high), m.Max(m.Float(low), x))
}

// Scale returns x times a constant.
func (m Math) Scale(x Value, factor float32) Value { return m.Mul(x, m.Float(factor)) }

// Complement returns 1 - x.
func (m Math) Complement(x Value) Value { return m.Sub(m.Float(1), x) }

// Sqrt returns the square root.
func (m Math) Sqrt(x Value) Value { return m.Unary(spmd.Sqrt, x) }

// InverseSqrt divides, since the processors' estimates differ from one another.
func (m Math) InverseSqrt(x Value) Value { return m.Div(m.Float(1), m.Sqrt(x)) }

// Floor rounds down.
func (m Math) Floor(x Value) Value { return m.Unary(spmd.Floor, x) }

// Fract returns x - floor(x).
func (m Math) Fract(x Value) Value { return m.Sub(x, m.Floor(x)) }

// Mod has the sign of y.
func (m Math) Mod(x, y Value) Value { return m.Sub(x, m.Mul(y, m.Floor(m.Div(x, y)))) }

// Bound is Min or Max, and gives a constant operand where the other is a NaN. Shaders rely on max(0, NaN) being 0.
func (m Math) Bound(op spmd.Op, x, y Value) Value {
	if _, ok := m.Bits(x); ok {
		x, y = y, x
	}
	return m.Binary(op, x, y)
}

// Saturate clamps to [0, 1], and turns a NaN into 0.
func (m Math) Saturate(x Value) Value { return m.Min(m.Max(x, m.Float(0)), m.Float(1)) }

// Mix goes from x to y as t goes from 0 to 1.
func (m Math) Mix(x, y, t Value) Value { return m.Add(m.Mul(m.Sub(y, x), t), x) }

// Step is 0 below the edge, and 1 from there on.
func (m Math) Step(edge, x Value) Value { return m.Select(m.Less(x, edge), m.Float(0), m.Float(1)) }

// Smoothstep is a cubic from 0 to 1 between the edges.
func (m Math) Smoothstep(low, high, x Value) Value {
	t := m.Saturate(m.Div(m.Sub(x, low), m.Sub(high, low)))
	return m.Mul(m.Mul(t, t), m.Sub(m.Float(3), m.Add(t, t)))
}

// Sign returns -1, 0 or 1, for a Float or a signed Int.
func (m Math) Sign(x Value) Value {
	if m.TypeOf(x) == spmd.Int {
		return m.Min(m.Max(x, m.Int(-1)), m.Int(1))
	}
	zero := m.Float(0)
	return m.Sub(m.Select(m.Less(zero, x), m.Float(1), zero), m.Select(m.Less(x, zero), m.Float(1), zero))
}

// Abs returns the magnitude of a Float or a signed Int.
func (m Math) Abs(x Value) Value {
	if m.TypeOf(x) == spmd.Int {
		return m.Max(x, m.Sub(m.Int(0), x))
	}
	return m.abs(x)
}

// IsNaN gives a Bool.
func (m Math) IsNaN(x Value) Value { return m.Binary(spmd.NotEqual, x, x) }

// IsInf gives a Bool.
func (m Math) IsInf(x Value) Value { return m.Equal(m.abs(x), m.infinity()) }

// ToUnorm returns the nearest Int from 0 to largest, which stands for 1.
func (m Math) ToUnorm(x Value, largest float32) Value {
	return m.Unary(spmd.FloatToInt, m.MulAdd(m.Saturate(x), m.Float(largest), m.Float(0.5)))
}

// Field returns, as a Float, the unsigned number in some bits of an Int.
func (m Math) Field(word Value, first, width int) Value {
	field := m.Binary(spmd.UShr, word, m.Int(first))
	if first+width < 32 {
		field = m.Binary(spmd.And, field, m.Int(1<<width-1))
	}
	return m.Unary(spmd.IntToFloat, field)
}

// ToLinear undoes sRGB's transfer function, which is mirrored for negative numbers.
func (m Math) ToLinear(x Value) Value {
	a := m.abs(x)
	curve := m.Pow(m.Scale(m.Add(a, m.Float(0.055)), 1/1.055), m.Float(2.4))
	return m.WithSignOf(m.Select(m.Less(a, m.Float(0.04045)), m.Scale(a, 1/12.92), curve), x)
}

// FromLinear is the inverse of ToLinear.
func (m Math) FromLinear(x Value) Value {
	a := m.abs(x)
	curve := m.Sub(m.Scale(m.Pow(a, m.Float(1/2.4)), 1.055), m.Float(0.055))
	return m.WithSignOf(m.Select(m.Less(a, m.Float(0.0031308)), m.Scale(a, 12.92), curve), x)
}
