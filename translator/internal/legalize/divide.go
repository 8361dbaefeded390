package legalize

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// This file strength-reduces division by a constant, after Granlund and Montgomery, "Division by Invariant
// Integers using Multiplication".
//
// A division takes many times as long as a multiplication. So n/d becomes n*m >> (width+shift), where the magic
// number m is 2^(width+shift)/d, rounded up, and shift is just large enough that the error never reaches the
// quotient. For an unsigned i32, n/10 is n*0xcccccccd >> 35: the high half of the product, shifted by 3.
//
// A power of two needs only shifts, and an exact division only a shift and a plain multiplication.
// A remainder is n - n/d*d.

// constantDivisor returns the magnitude of a divisor, and whether it is negative. The magnitude is zero if the
// division should not be reduced, as when the divisor is not constant, is zero, or needs the top bit.
func (l *Legalizer) constantDivisor(op ir.Op, divisor ir.Value) (magnitude uint64, isNegative bool) {
	t := l.typeOf(divisor)
	width := t.Bits()
	isCommonWidth := width >= 8 && width <= 64 && ir.IsPow2(width)
	if !l.Optimizes || !isCommonWidth || t.IsVector() && !l.isChunked(t) {
		return 0, false
	}
	magnitude, known := l.constantValue(divisor)
	isNegative = (op == ir.SDiv || op == ir.SRem) && magnitude>>(width-1) != 0
	if isNegative {
		magnitude = -magnitude & ir.LowBits(width)
	}
	if !known || magnitude>>(width-1) != 0 {
		return 0, false
	}
	if t.IsVector() && width > 8 && !ir.IsPow2(magnitude) && !l.allowsOnChunks(ir.UMulHigh, t) {
		return 0, false
	}
	return magnitude, isNegative
}

func isDivision(op ir.Op) bool { return op >= ir.UDiv && op <= ir.SRem }

// divide lowers any division or remainder. An exact one leaves no remainder.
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
		return l.binary(ir.Sub, a, l.mulImm(quotient, magnitude))
	case isNegative:
		return l.negate(quotient)
	}
	return quotient
}

func (l *Legalizer) mulImm(a ir.Value, n uint64) ir.Value {
	return l.binary(ir.Mul, a, l.integer(l.typeOf(a), n))
}

// exactQuotient shifts out the divisor's factors of two, and multiplies by the inverse of the odd rest, modulo 2^64.
func (l *Legalizer) exactQuotient(a ir.Value, divisor uint64, signed bool) ir.Value {
	twos := bits.TrailingZeros64(divisor)
	odd := divisor >> twos
	// Each step of Newton's method doubles the number of correct bits.
	inverse := odd
	for inverse*odd != 1 {
		inverse *= 2 - odd*inverse
	}
	return l.mulImm(l.binaryImm(rightShift(signed), a, twos), inverse)
}

func rightShift(signed bool) ir.Op {
	if signed {
		return ir.AShr
	}
	return ir.LShr
}

// magicNumber finds the least m and shift such that n/divisor is n*m>>(width+shift), for each n of so
// many significant bits. If m needs width+1 bits, overflows is set and the top one is left out.
func magicNumber(divisor uint64, width, significant int) (m uint64, shift int, overflows bool) {
	for ; ; shift++ {
		// high and low are the words of 2^(width+shift).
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

// mulHigh is the high half of a times the unsigned m, shifted right.
func (l *Legalizer) mulHigh(a ir.Value, m uint64, shift int, signed bool) ir.Value {
	t := l.typeOf(a)
	// A narrow scalar or a vector of bytes has room for the whole product in a wider type.
	if !t.IsVector() && t.Bits() < l.wordBits || t.Bits() == 8 {
		wide := t.With(ir.I16)
		if !t.IsVector() {
			wide = max(doubled(t), ir.I32)
		}
		product := l.mulImm(l.resize(a, wide, signed), m)
		return l.zextOrTrunc(l.binaryImm(rightShift(signed), product, t.Bits()+shift), t)
	}
	factor := l.integer(t, m)
	register := l.partType(t, 0)
	isExpanded := l.partCount(t) > 1 && !t.IsVector()
	var product ir.Value
	switch {
	case !signed:
		product = l.binary(ir.UMulHigh, a, factor)
	case isExpanded || !l.target.Allows(ir.SMulHigh, register, register):
		// As an unsigned number, a negative a is 2^width too large, which adds m to the high half.
		product = l.binary(ir.UMulHigh, a, factor)
		product = l.binary(ir.Sub, product, l.binary(ir.And, l.signOf(a), factor))
	case m>>(t.Bits()-1) != 0:
		// As a signed number, m is 2^width too small, which subtracts a from the high half.
		product = l.binary(ir.Add, l.binary(ir.SMulHigh, a, factor), a)
	default:
		product = l.binary(ir.SMulHigh, a, factor)
	}
	return l.binaryImm(rightShift(signed), product, shift)
}

func (l *Legalizer) unsignedQuotient(a ir.Value, divisor uint64) ir.Value {
	width := l.typeOf(a).Bits()
	twos := bits.TrailingZeros64(divisor)
	if ir.IsPow2(divisor) {
		return l.binaryImm(ir.LShr, a, twos)
	}
	m, shift, overflows := magicNumber(divisor, width, width)
	if overflows && twos > 0 {
		// With fewer significant bits in the dividend, a smaller m will do.
		a = l.binaryImm(ir.LShr, a, twos)
		m, shift, overflows = magicNumber(divisor>>twos, width, width-twos)
	}
	if !overflows {
		return l.mulHigh(a, m, shift, false)
	}
	// The missing top bit of m adds a. (a-high)/2 + high is half of that sum, and cannot overflow.
	high := l.mulHigh(a, m, 0, false)
	halfDifference := l.binaryImm(ir.LShr, l.binary(ir.Sub, a, high), 1)
	return l.binaryImm(ir.LShr, l.binary(ir.Add, halfDifference, high), shift-1)
}

func (l *Legalizer) signedQuotient(a ir.Value, divisor uint64) ir.Value {
	width := l.typeOf(a).Bits()
	switch twos := bits.TrailingZeros64(divisor); {
	case divisor == 1:
		return a
	case ir.IsPow2(divisor):
		// A negative number gets divisor-1 added, so that the shift rounds it towards zero.
		bias := l.binaryImm(ir.LShr, l.binaryImm(ir.AShr, a, twos-1), width-twos)
		return l.binaryImm(ir.AShr, l.binary(ir.Add, a, bias), twos)
	}
	m, shift, _ := magicNumber(divisor, width, width-1)
	// The product rounds down. Adding the sign bit rounds a negative quotient towards zero.
	return l.binary(ir.Add, l.mulHigh(a, m, shift, true), l.binaryImm(ir.LShr, a, width-1))
}
