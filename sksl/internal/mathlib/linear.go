package mathlib

import (
	"slices"

	"example.com/sz/sksl/internal/spmd"
)

// This file has the functions of vectors and matrices. Both are slices, and a matrix goes column by column.

// Each applies f to each component.
func Each(x []Value, f func(Value) Value) []Value {
	result := make([]Value, len(x))
	for i := range x {
		result[i] = f(x[i])
	}
	return result
}

// Zip applies f to each pair of components.
func Zip(x, y []Value, f func(x, y Value) Value) []Value {
	result := make([]Value, len(x))
	for i := range x {
		result[i] = f(x[i], y[i])
	}
	return result
}

// Times multiplies each component by k.
func (m Math) Times(x []Value, k Value) []Value {
	return Each(x, func(c Value) Value { return m.Mul(c, k) })
}

// Dot adds from the last component to the first, and leaves out the products with a constant zero.
func (m Math) Dot(x, y []Value) Value {
	zero := m.Float(0)
	sum := zero
	for i := range slices.Backward(x) {
		if x[i] != zero && y[i] != zero {
			sum = m.Add(m.Mul(x[i], y[i]), sum)
		}
	}
	return sum
}

// Length returns the Euclidean norm.
func (m Math) Length(x []Value) Value {
	if len(x) == 1 {
		return m.abs(x[0])
	}
	return m.Sqrt(m.Dot(x, x))
}

// Normalize returns a vector of length 1, or NaNs for zeros.
func (m Math) Normalize(x []Value) []Value {
	if len(x) == 1 {
		return []Value{m.Div(x[0], m.abs(x[0]))}
	}
	return m.Times(x, m.InverseSqrt(m.Dot(x, x)))
}

// Cross takes vectors of three components.
func (m Math) Cross(x, y []Value) []Value {
	minor := func(i, j int) Value { return m.Sub(m.Mul(x[i], y[j]), m.Mul(x[j], y[i])) }
	return []Value{minor(1, 2), minor(2, 0), minor(0, 1)}
}

// FaceForward turns the normal against the incident ray, judging by reference.
func (m Math) FaceForward(normal, incident, reference []Value) []Value {
	faces := m.Less(m.Dot(reference, incident), m.Float(0))
	return Each(normal, func(c Value) Value { return m.Select(faces, c, m.Unary(spmd.Neg, c)) })
}

// Reflect mirrors a ray in a surface.
func (m Math) Reflect(incident, normal []Value) []Value {
	return Zip(incident, m.Times(normal, m.Scale(m.Dot(normal, incident), 2)), m.Sub)
}

// Refract bends a ray by Snell's law, and gives zeros if it is totally reflected.
func (m Math) Refract(incident, normal []Value, eta Value) []Value {
	cosine := m.Dot(normal, incident)
	k := m.Complement(m.Mul(m.Mul(eta, eta), m.Complement(m.Mul(cosine, cosine))))
	bent := Zip(m.Times(incident, eta), m.Times(normal, m.Add(m.Mul(eta, cosine), m.Sqrt(k))), m.Sub)
	return Each(bent, func(c Value) Value { return m.Select(m.Less(k, m.Float(0)), m.Float(0), c) })
}

// Transpose takes a matrix with so many rows.
func Transpose(x []Value, rows int) []Value {
	result := make([]Value, 0, len(x))
	for row := range rows {
		for i := row; i < len(x); i += rows {
			result = append(result, x[i])
		}
	}
	return result
}

// MatMul multiplies x, which has inner columns, by y, which has as many rows.
func (m Math) MatMul(x, y []Value, inner int) []Value {
	var result []Value
	byRows := Transpose(x, len(x)/inner)
	for column := range slices.Chunk(y, inner) {
		for row := range slices.Chunk(byRows, inner) {
			result = append(result, m.Dot(row, column))
		}
	}
	return result
}

// cofactor is of a square matrix with n columns. The builder shares the smaller determinants that recur.
func (m Math) cofactor(x []Value, n, column, row int) Value {
	var rest []Value
	for i, c := range x {
		if i/n != column && i%n != row {
			rest = append(rest, c)
		}
	}
	minor := m.Determinant(rest, n-1)
	if (column+row)%2 == 1 {
		return m.Unary(spmd.Neg, minor)
	}
	return minor
}

// Determinant expands along the first of n columns.
func (m Math) Determinant(x []Value, n int) Value {
	if n == 1 {
		return x[0]
	}
	cofactors := make([]Value, n)
	for row := range n {
		cofactors[row] = m.cofactor(x, n, 0, row)
	}
	return m.Dot(x[:n], cofactors)
}

// Inverse uses Cramer's rule, on a square matrix with n columns.
func (m Math) Inverse(x []Value, n int) []Value {
	adjugate := make([]Value, len(x))
	for i := range adjugate {
		adjugate[i] = m.cofactor(x, n, i%n, i/n)
	}
	return m.Times(adjugate, m.Div(m.Float(1), m.Determinant(x, n)))
}
