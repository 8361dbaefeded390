package mathlib

import (
	"math"

	"example.com/sz/sksl/internal/spmd"
)

// maxSquaredPower is the greatest constant exponent for which Pow multiplies.
const maxSquaredPower = 64

// Exp2 puts the whole part of x in an exponent field. At the limits, that field makes zero and infinity.
func (m Math) Exp2(x Value) Value {
	x = m.limit(x, -exponentBias, exponentBias+1)
	whole := m.Floor(x)
	biased := m.bits(m.Add(whole, m.Float(roundingBias+exponentBias)))
	scale := m.bits(m.Binary(spmd.Shl, biased, m.Int(fractionBits)))

	// 1 + f*P(f), on [0, 1], by relative error.
	p := m.polynomial(m.Sub(x, whole), 1, 0.693151312, 0.24016445, 0.0557999132, 0.00901703014, 0.00186713015)
	return m.Mul(p, scale)
}

// Exp returns e to the power x.
func (m Math) Exp(x Value) Value { return m.Exp2(m.Scale(x, math.Log2E)) }

// finiteLog2 is right for a positive, normal x. It splits that into a power of two and a factor near 1.
func (m Math) finiteLog2(x Value) Value {
	distance := m.Sub(m.bits(x), m.bits(m.Float(math.Sqrt2/2)))
	exponent := m.Binary(spmd.Shr, distance, m.Int(fractionBits))
	factor := m.bits(m.Sub(m.bits(x), m.Binary(spmd.And, distance, m.Int(-1<<fractionBits))))

	// s * P(s^2), where the factor is (1 + s)/(1 - s), and within [sqrt(1/2), sqrt(2)].
	s := m.Div(m.Sub(factor, m.Float(1)), m.Add(factor, m.Float(1)))
	p := m.polynomial(m.Mul(s, s), 2.88539129, 0.961470809, 0.598973888)
	return m.MulAdd(s, p, m.Unary(spmd.IntToFloat, exponent))
}

// Log2 is -Inf at zero, and a NaN below.
func (m Math) Log2(x Value) Value {
	zero := m.Float(0)
	log := m.Select(m.Less(x, m.infinity()), m.finiteLog2(x), x)
	outside := m.Select(m.Equal(x, zero), m.Unary(spmd.Neg, m.infinity()), m.Float(float32(math.NaN())))
	return m.Select(m.Less(zero, x), log, outside)
}

// Log returns the natural logarithm.
func (m Math) Log(x Value) Value { return m.Scale(m.Log2(x), math.Ln2) }

// Pow raises the magnitude of x, as graphics processors do. As in Skia, every power of zero is zero.
func (m Math) Pow(x, y Value) Value {
	x = m.abs(x)
	switch power, known := m.FloatValue(y); {
	case known && power == 0.5:
		return m.Sqrt(x)
	case known && power >= 1 && power <= maxSquaredPower && power == float32(int(power)):
		return m.wholePower(x, int(power))
	}
	return m.Select(m.Less(m.Float(0), x), m.Exp2(m.Mul(m.finiteLog2(x), y)), x)
}

func (m Math) wholePower(x Value, n int) Value {
	switch {
	case n == 1:
		return x
	case n%2 == 1:
		return m.Mul(m.wholePower(x, n-1), x)
	}
	return m.wholePower(m.Mul(x, x), n/2)
}

// halfExp is exp(|x|)/2, which is finite as long as cosh is.
func (m Math) halfExp(x Value) Value {
	return m.Exp2(m.MulAdd(m.abs(x), m.Float(math.Log2E), m.Float(-1)))
}

// Sinh returns the hyperbolic sine.
func (m Math) Sinh(x Value) Value {
	half := m.halfExp(x)
	return m.WithSignOf(m.Sub(half, m.Div(m.Float(0.25), half)), x)
}

// Cosh returns the hyperbolic cosine.
func (m Math) Cosh(x Value) Value {
	half := m.halfExp(x)
	return m.Add(half, m.Div(m.Float(0.25), half))
}

// Tanh uses a negative exponent, which cannot overflow.
func (m Math) Tanh(x Value) Value {
	small := m.Exp2(m.Scale(m.abs(x), -2*math.Log2E))
	return m.WithSignOf(m.Div(m.Complement(small), m.Add(small, m.Float(1))), x)
}

// logOfSum is log(a + sqrt(a^2 + c)). For a huge a, whose square would overflow, the root is a itself.
func (m Math) logOfSum(a, radicand Value) Value {
	const huge = 1 << 20
	return m.Log(m.Add(a, m.Select(m.Less(a, m.Float(huge)), m.Sqrt(radicand), a)))
}

// Asinh is the inverse of Sinh.
func (m Math) Asinh(x Value) Value {
	return m.WithSignOf(m.logOfSum(m.abs(x), m.MulAdd(x, x, m.Float(1))), x)
}

// Acosh is a NaN below 1.
func (m Math) Acosh(x Value) Value {
	return m.logOfSum(x, m.Mul(m.Sub(x, m.Float(1)), m.Add(m.abs(x), m.Float(1))))
}

// Atanh is a NaN outside [-1, 1].
func (m Math) Atanh(x Value) Value {
	return m.Scale(m.Log2(m.Div(m.Add(x, m.Float(1)), m.Complement(x))), math.Ln2/2)
}
