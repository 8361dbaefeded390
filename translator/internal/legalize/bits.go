package legalize

import "example.com/sz/translator/internal/ir"

// bitOperation counts or reorders the bits of a scalar integer.
func (l *Legalizer) bitOperation(op ir.Op, a ir.Value) ir.Value {
	t := l.typeOf(a)
	roomy := max(l.padded(t), ir.I32)
	switch spare := roomy.Bits() - t.Bits(); {
	case spare > 0:
		x := l.resize(a, roomy, false)
		if op == ir.TrailingZeros {
			x = l.binary(ir.Or, x, l.bitRange(roomy, t.Bits(), t.Bits()+1))
		}
		x = l.unary(op, x)
		switch op {
		case ir.LeadingZeros:
			x = l.with(ir.Sub, x, spare)
		case ir.ByteSwap, ir.BitReverse:
			x = l.with(ir.LShr, x, spare)
		}
		return l.resize(x, t, false)
	case t.Bits() > l.wordBits:
		return l.wideBitOperation(op, a)
	case op == ir.PopCount:
		return l.popCount(a)
	case op == ir.BitReverse:
		return l.reverseBits(a)
	}
	ir.FailInternal("the target has no %v of %v", op, t)
	return 0
}

// alternating is the masks of every other bit, pair of bits and nibble.
var alternating = [...]uint64{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f}

// vectorBitOperation is bitOperation on whole registers.
func (l *Legalizer) vectorBitOperation(op ir.Op, a ir.Value) ir.Value {
	switch op {
	case ir.ByteSwap:
		return l.swapLaneBytes(a)
	case ir.BitReverse:
		return l.reverseBits(a)
	case ir.TrailingZeros:
		a = l.binary(ir.And, l.not(a), l.with(ir.Sub, a, 1))
	case ir.LeadingZeros:
		for by := 1; by < l.typeOf(a).Bits(); by *= 2 {
			a = l.binary(ir.Or, a, l.with(ir.LShr, a, by))
		}
		a = l.not(a)
	}
	return l.popCount(a)
}

// swapLaneBytes reverses the pairs of bytes in each lane, and then the bytes of each pair.
func (l *Legalizer) swapLaneBytes(a ir.Value) ir.Value {
	pairs := l.typeOf(a).Bits() / 16
	if pairs == 0 {
		return a
	}
	return l.pairwise(a, a, func(a, _ ir.Value) ir.Value {
		x := l.bitcast(a, ir.V8I16)
		x = l.permute(x, x, func(lane int) int { return lane ^ (pairs - 1) })
		return l.bitcast(l.binary(ir.Or, l.with(ir.Shl, x, 8), l.with(ir.LShr, x, 8)), l.typeOf(a))
	})
}

func (l *Legalizer) reverseBits(a ir.Value) ir.Value {
	x := l.unary(ir.ByteSwap, a)
	for i, mask := range alternating {
		low := l.integer(l.typeOf(a), mask)
		x = l.binary(ir.Or, l.with(ir.Shl, l.binary(ir.And, x, low), 1<<i), l.binary(ir.And, l.with(ir.LShr, x, 1<<i), low))
	}
	return x
}

// popCount adds up ever wider fields, and then all the bytes with one multiplication.
func (l *Legalizer) popCount(x ir.Value) ir.Value {
	t := l.typeOf(x)
	low := func(x ir.Value, step int) ir.Value { return l.binary(ir.And, x, l.integer(t, alternating[step])) }
	x = l.binary(ir.Sub, x, low(l.with(ir.LShr, x, 1), 0))
	x = l.binary(ir.Add, low(x, 1), low(l.with(ir.LShr, x, 2), 1))
	x = low(l.binary(ir.Add, x, l.with(ir.LShr, x, 4)), 2)
	if t.Bits() == 8 {
		return x
	}
	return l.with(ir.LShr, l.binary(ir.Mul, x, l.integer(t, 0x0101010101010101)), t.Bits()-8)
}

func (l *Legalizer) wideBitOperation(op ir.Op, a ir.Value) ir.Value {
	t, words := l.typeOf(a), l.parts(a)
	last := len(words) - 1
	if op == ir.ByteSwap || op == ir.BitReverse {
		return l.build(t, func(i int, _ ir.Type) ir.Value { return l.unary(op, words[last-i]) })
	}
	count := l.zero(l.word)
	for i, word := range words {
		// Zeros are counted from the far end, so that a nearer word that is not zero overrides.
		if op == ir.TrailingZeros {
			word = words[last-i]
		}
		own := l.unary(op, word)
		if op != ir.PopCount {
			count = l.choose(l.isNonZero(word), l.zero(l.word), count)
		}
		count = l.binary(ir.Add, count, own)
	}
	return l.resize(count, t, false)
}

func (l *Legalizer) carrylessProduct(a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	state := l.list(l.zero(t), l.integer(t, 1))
	l.countDown(t.Bits(), state, func(s []ir.Value) {
		s[0] = l.binary(ir.Xor, s[0], l.binary(ir.Mul, a, l.binary(ir.And, b, s[1])))
		s[1] = l.binary(ir.Add, s[1], s[1])
	})
	return state[0]
}

// fixedPoint multiplies or divides scalars that have scale bits after the point. Like llc, it
// rounds down.
func (l *Legalizer) fixedPoint(id ir.IntrinsicID, a, b ir.Value, scale int) ir.Value {
	t := l.typeOf(a)
	variant := id - ir.UMulFix
	signed, saturating, dividing := variant&1 != 0, variant&2 != 0, variant&4 != 0
	// Two more bits let signed operations serve unsigned values too.
	roomy := ir.Int(2*t.Bits() + 2)
	a, b = l.resize(a, roomy, signed), l.resize(b, roomy, signed)
	var exact ir.Value
	if dividing {
		a = l.with(ir.Shl, a, scale)
		inexact := l.isNonZero(l.binary(ir.SRem, a, b))
		roundedUp := l.binary(ir.And, inexact, l.isNegative(l.binary(ir.Xor, a, b)))
		exact = l.binary(ir.Sub, l.binary(ir.SDiv, a, b), l.resize(roundedUp, roomy, false))
	} else {
		exact = l.with(ir.AShr, l.binary(ir.Mul, a, b), scale)
	}
	if saturating {
		lowest, highest := l.limits(t, signed)
		exact = l.binary(ir.SMin, l.binary(ir.SMax, exact, l.resize(lowest, roomy, signed)), l.resize(highest, roomy, signed))
	}
	return l.resize(exact, t, false)
}

func (l *Legalizer) limits(t ir.Type, signed bool) (lowest, highest ir.Value) {
	if signed {
		return l.signBit(t), l.signedMax(t)
	}
	return l.zero(t), l.ones(t)
}

func (l *Legalizer) saturatingShift(a, amount ir.Value, signed bool) ir.Value {
	shifted := l.binary(ir.Shl, a, amount)
	back, limit := ir.LShr, l.ones(l.typeOf(a))
	if signed {
		back, limit = ir.AShr, l.signedLimit(a)
	}
	return l.choose(l.compare(ir.EQ, l.binary(back, shifted, amount), a), shifted, limit)
}
