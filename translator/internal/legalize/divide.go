package legalize

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// This file replaces division by a constant with multiplication by its reciprocal, after Granlund
// and Montgomery.

// constantDivisor gives the magnitude of a divisor, and whether it is negative. The magnitude is
// zero if the division should stay one: the divisor is unknown, zero, or needs the top bit.
func (l *Legalizer) constantDivisor(op ir.Op, divisor ir.Value) (magnitude uint64, isNegative bool) {
	t := l.typeOf(divisor)
	width := t.Bits()
	if !l.Optimizes || width < 8 || width > 64 || !ir.IsPow2(width) || t.IsVector() && !l.isChunked(t) {
		return 0, false
	}
	magnitude, known := l.known(divisor)
	isNegative = (op == ir.SDiv || op == ir.SRem) && magnitude>>(width-1) != 0
	if isNegative {
		magnitude = -magnitude & ir.LowBits(width)
	}
	if !known || magnitude>>(width-1) != 0 {
		return 0, false
	}
	if t.IsVector() && width > 8 && !ir.IsPow2(magnitude) && !l.target.Allows(ir.UMulHigh, chunkType(t), chunkType(t)) {
		return 0, false
	}
	return magnitude, isNegative
}

func isDivision(op ir.Op) bool { return op >= ir.UDiv && op <= ir.SRem }

// divide is any division or remainder. An exact one leaves no remainder.
func (l *Legalizer) divide(op ir.Op, a, b ir.Value, isExact bool) ir.Value {
	magnitude, isNegative := l.constantDivisor(op, b)
	var quotient ir.Value
	switch signed := op == ir.SDiv || op == ir.SRem; {
	case magnitude == 0:
		return l.binary(op, a, b)
	case op == ir.URem && ir.IsPow2(magnitude):
		return l.binary(ir.And, a, l.integer(l.typeOf(a), magnitude-1))
	case isExact:
		quotient = l.exactQuotient(a, magnitude, signed)
	case signed:
		quotient = l.signedQuotient(a, magnitude)
	default:
		quotient = l.unsignedQuotient(a, magnitude)
	}
	switch {
	case op == ir.URem || op == ir.SRem:
		return l.binary(ir.Sub, a, l.times(quotient, magnitude))
	case isNegative:
		return l.negate(quotient)
	}
	return quotient
}

func (l *Legalizer) times(a ir.Value, n uint64) ir.Value {
	return l.binary(ir.Mul, a, l.integer(l.typeOf(a), n))
}

// exactQuotient shifts out the twos, and multiplies by the inverse of the rest, modulo 2⁶⁴.
func (l *Legalizer) exactQuotient(a ir.Value, divisor uint64, signed bool) ir.Value {
	twos := bits.TrailingZeros64(divisor)
	odd := divisor >> twos
	inverse := odd
	for inverse*odd != 1 {
		inverse *= 2 - odd*inverse
	}
	return l.times(l.with(rightShift(signed), a, twos), inverse)
}

func rightShift(signed bool) ir.Op {
	if signed {
		return ir.AShr
	}
	return ir.LShr
}

// reciprocal is the least m and shift such that n/divisor is n*m>>(width+shift), for each n of so
// many significant bits. If m needs width+1 bits, overflows is set and the top one is left out.
func reciprocal(divisor uint64, width, significant int) (m uint64, shift int, overflows bool) {
	for ; ; shift++ {
		var high, low uint64
		if power := width + shift; power >= 64 {
			high = 1 << (power - 64)
		} else {
			low = 1 << power
		}
		quotient, remainder := bits.Div64(high%divisor, low, divisor)
		if excess := divisor - remainder; excess <= 1<<(width+shift-significant) {
			m = quotient + 1
			return m & ir.LowBits(width), shift, high >= divisor || m > ir.LowBits(width)
		}
	}
}

// highProduct is the upper half of a times the unsigned m, shifted right.
func (l *Legalizer) highProduct(a ir.Value, m uint64, shift int, signed bool) ir.Value {
	t := l.typeOf(a)
	// A narrow scalar or a vector of bytes has room for the whole product in a wider type.
	if !t.IsVector() && t.Bits() < l.wordBits || t.Bits() == 8 {
		wide := t.With(ir.I16)
		if !t.IsVector() {
			wide = max(doubled(t), ir.I32)
		}
		product := l.times(l.resize(a, wide, signed), m)
		return l.resize(l.with(rightShift(signed), product, t.Bits()+shift), t, false)
	}
	factor, register := l.integer(t, m), l.partType(t, 0)
	var product ir.Value
	switch {
	case !signed:
		product = l.binary(ir.UMulHigh, a, factor)
	case l.partCount(t) > 1 && !t.IsVector() || !l.target.Allows(ir.SMulHigh, register, register):
		// Taken as unsigned, a negative a is too large by just what adds m to the upper half.
		product = l.binary(ir.Sub, l.binary(ir.UMulHigh, a, factor), l.binary(ir.And, l.signOf(a), factor))
	case m>>(t.Bits()-1) != 0:
		// The instruction takes m for negative.
		product = l.binary(ir.Add, l.binary(ir.SMulHigh, a, factor), a)
	default:
		product = l.binary(ir.SMulHigh, a, factor)
	}
	return l.with(rightShift(signed), product, shift)
}

func (l *Legalizer) unsignedQuotient(a ir.Value, divisor uint64) ir.Value {
	width, twos := l.typeOf(a).Bits(), bits.TrailingZeros64(divisor)
	if ir.IsPow2(divisor) {
		return l.with(ir.LShr, a, twos)
	}
	m, shift, overflows := reciprocal(divisor, width, width)
	if overflows && twos > 0 {
		a = l.with(ir.LShr, a, twos)
		m, shift, overflows = reciprocal(divisor>>twos, width, width-twos)
	}
	if !overflows {
		return l.highProduct(a, m, shift, false)
	}
	// The missing top bit adds a, and halving first keeps the sum from overflowing.
	high := l.highProduct(a, m, 0, false)
	return l.with(ir.LShr, l.binary(ir.Add, l.with(ir.LShr, l.binary(ir.Sub, a, high), 1), high), shift-1)
}

func (l *Legalizer) signedQuotient(a ir.Value, divisor uint64) ir.Value {
	width := l.typeOf(a).Bits()
	switch twos := bits.TrailingZeros64(divisor); {
	case divisor == 1:
		return a
	case ir.IsPow2(divisor):
		// A negative number gets divisor-1 added, so that the shift rounds it towards zero.
		return l.with(ir.AShr, l.binary(ir.Add, a, l.with(ir.LShr, l.with(ir.AShr, a, twos-1), width-twos)), twos)
	}
	m, shift, _ := reciprocal(divisor, width, width-1)
	return l.binary(ir.Add, l.highProduct(a, m, shift, true), l.with(ir.LShr, a, width-1))
}
