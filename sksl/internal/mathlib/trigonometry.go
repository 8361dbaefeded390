package mathlib

import (
	"math"

	"example.com/sz/sksl/internal/spmd"
)

// roundingBias is so large that adding it rounds a number to a whole one, which then is in the sum's lowest bits.
const roundingBias = 3 << (fractionBits - 1)

// Sin uses sin(n*pi + r) = ±sin(r), for the nearest n.
func (m Math) Sin(x Value) Value {
	biased := m.MulAdd(x, m.Float(1/math.Pi), m.Float(roundingBias))
	return m.sineFrom(x, m.Sub(biased, m.Float(roundingBias)), biased)
}

// Cos uses cos((n - 1/2)*pi + r) = ±sin(r).
func (m Math) Cos(x Value) Value {
	biased := m.Add(m.MulAdd(x, m.Float(1/math.Pi), m.Float(0.5)), m.Float(roundingBias))
	return m.sineFrom(x, m.Sub(m.Sub(biased, m.Float(roundingBias)), m.Float(0.5)), biased)
}

// sineFrom returns the sine of x - halfTurns*pi, negated if the lowest bit of parity is set.
func (m Math) sineFrom(x, halfTurns, parity Value) Value {
	const piHigh = float32(math.Pi)
	const piLow = float32(math.Pi - float64(piHigh))
	r := m.MulAdd(halfTurns, m.Float(-piLow), m.MulAdd(halfTurns, m.Float(-piHigh), x))
	r = m.flipSign(r, m.Binary(spmd.Shl, m.bits(parity), m.Int(31)))

	// r + r^3 * P(r^2), on [-pi/2, pi/2].
	square := m.Mul(r, r)
	p := m.polynomial(square, -0.166666571, 0.00833301729, -0.000198066152, 2.60005478e-06)

	// Rounding can go past 1, which would make a NaN of acos(sin(x)), and for a huge x the reduction fails.
	return m.limit(m.MulAdd(m.Mul(r, square), p, r), -1, 1)
}

// Tan divides the sine by the cosine.
func (m Math) Tan(x Value) Value { return m.Div(m.Sin(x), m.Cos(x)) }

// acosOfMagnitude is sqrt(1 - a) * (pi/2 + a*P(a)), on [0, 1].
func (m Math) acosOfMagnitude(x Value) Value {
	a := m.abs(x)
	p := m.polynomial(a, math.Pi/2,
		-0.214594232, 0.0888658783, -0.0493161719, 0.0279867704, -0.0122030175, 0.00267941819)
	return m.Mul(m.Sqrt(m.Complement(a)), p)
}

// Acos is a NaN outside [-1, 1].
func (m Math) Acos(x Value) Value {
	angle := m.acosOfMagnitude(x)
	return m.Select(m.Less(x, m.Float(0)), m.Sub(m.Float(math.Pi), angle), angle)
}

// Asin is a NaN outside [-1, 1].
func (m Math) Asin(x Value) Value {
	return m.WithSignOf(m.Sub(m.Float(math.Pi/2), m.acosOfMagnitude(x)), x)
}

// Atan returns the angle whose tangent is x.
func (m Math) Atan(x Value) Value { return m.Atan2(x, m.Float(1)) }

// Atan2 returns the angle of a point, which is 0 for the origin. It reflects the point into the first octant.
func (m Math) Atan2(y, x Value) Value {
	const smallestNormal = 0x1p-126
	across, up := m.abs(x), m.abs(y)
	t := m.Div(m.Min(across, up), m.Max(m.Max(up, across), m.Float(smallestNormal)))

	// t + t^3 * P(t^2), on [0, 1].
	square := m.Mul(t, t)
	p := m.polynomial(square, -0.333253948, 0.198618566, -0.13398803, 0.0821678261, -0.0355199388, 0.0073740247)
	angle := m.MulAdd(m.Mul(t, square), p, t)

	angle = m.Select(m.Less(across, up), m.Sub(m.Float(math.Pi/2), angle), angle)
	angle = m.Select(m.Less(x, m.Float(0)), m.Sub(m.Float(math.Pi), angle), angle)
	return m.WithSignOf(angle, y)
}
