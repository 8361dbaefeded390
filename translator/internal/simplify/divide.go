package simplify

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// divide replaces a division or remainder by a constant with multiplication by its reciprocal,
// after Granlund and Montgomery. It gives zero for a divisor that is zero or has its top bit set.
func (s *Simplifier) divide(in ir.Inst) ir.Value {
	f, t, a := s.f, in.Type, in.A
	signed, divisor := in.Op == ir.SDiv || in.Op == ir.SRem, f.Insts[in.B].Bits()
	magnitude := divisor
	if n := f.Insts[in.B].Signed(); signed && n < 0 {
		magnitude = uint64(-n)
	}
	if magnitude == 0 || magnitude>>(t.Bits()-1) != 0 {
		return 0
	}
	var quotient ir.Value
	switch {
	case in.Op == ir.URem && ir.IsPow2(divisor):
		return s.with(ir.And, a, divisor-1)
	case in.Flags&ir.Exact != 0:
		quotient = s.exactQuotient(a, magnitude, signed)
	case signed:
		quotient = s.signedQuotient(a, magnitude)
	default:
		quotient = s.unsignedQuotient(a, magnitude)
	}
	switch {
	case in.Op == ir.URem || in.Op == ir.SRem:
		return s.emit(ir.Sub, t, a, s.with(ir.Mul, quotient, magnitude))
	case magnitude != divisor:
		return s.emit(ir.Sub, t, f.NewConst(t, 0), quotient)
	}
	return quotient
}

// exactQuotient shifts out the twos, and multiplies by the inverse of the rest, modulo 2⁶⁴.
func (s *Simplifier) exactQuotient(a ir.Value, divisor uint64, signed bool) ir.Value {
	twos, shift := bits.TrailingZeros64(divisor), ir.LShr
	if signed {
		shift = ir.AShr
	}
	odd := divisor >> twos
	inverse := odd
	for inverse*odd != 1 {
		inverse *= 2 - odd*inverse
	}
	return s.with(ir.Mul, s.with(shift, a, uint64(twos)), inverse)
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
func (s *Simplifier) highProduct(a ir.Value, m uint64, shift int, signed bool) ir.Value {
	t := s.f.TypeOf(a)
	extend, multiply, right := ir.ZExt, ir.UMulHigh, ir.LShr
	if signed {
		extend, multiply, right = ir.SExt, ir.SMulHigh, ir.AShr
	}
	if t == s.word {
		product := s.with(multiply, a, m)
		if signed && m>>(t.Bits()-1) != 0 {
			// The instruction took m for negative.
			product = s.emit(ir.Add, t, product, a)
		}
		return s.with(right, product, uint64(shift))
	}
	product := s.with(ir.Mul, s.emit(extend, max(ir.Int(2*t.Bits()), ir.I32), a, 0), m)
	return s.emit(ir.Trunc, t, s.with(right, product, uint64(t.Bits()+shift)), 0)
}

func (s *Simplifier) unsignedQuotient(a ir.Value, divisor uint64) ir.Value {
	t, twos := s.f.TypeOf(a), bits.TrailingZeros64(divisor)
	if ir.IsPow2(divisor) {
		return s.with(ir.LShr, a, uint64(twos))
	}
	m, shift, overflows := reciprocal(divisor, t.Bits(), t.Bits())
	if overflows && twos > 0 {
		a = s.with(ir.LShr, a, uint64(twos))
		m, shift, overflows = reciprocal(divisor>>twos, t.Bits(), t.Bits()-twos)
	}
	if !overflows {
		return s.highProduct(a, m, shift, false)
	}
	// The missing top bit adds a, and halving first keeps the sum from overflowing.
	high := s.highProduct(a, m, 0, false)
	return s.with(ir.LShr, s.emit(ir.Add, t, s.with(ir.LShr, s.emit(ir.Sub, t, a, high), 1), high), uint64(shift-1))
}

func (s *Simplifier) signedQuotient(a ir.Value, divisor uint64) ir.Value {
	t := s.f.TypeOf(a)
	width := uint64(t.Bits())
	switch twos := uint64(bits.TrailingZeros64(divisor)); {
	case divisor == 1:
		return a
	case ir.IsPow2(divisor):
		// A negative number gets divisor-1 added, so that the shift rounds it towards zero.
		return s.with(ir.AShr, s.emit(ir.Add, t, a, s.with(ir.LShr, s.with(ir.AShr, a, twos-1), width-twos)), twos)
	}
	m, shift, _ := reciprocal(divisor, t.Bits(), t.Bits()-1)
	return s.emit(ir.Add, t, s.highProduct(a, m, shift, true), s.with(ir.LShr, a, width-1))
}
