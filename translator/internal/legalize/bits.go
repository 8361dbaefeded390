package legalize

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
)

// bitOperation lowers ctpop, ctlz, cttz, bswap or bitreverse of a scalar integer.
func (l *Legalizer) bitOperation(op ir.Op, a ir.Value) ir.Value {
	t := l.typeOf(a)
	promoted := max(l.promotedType(t), ir.I32)
	switch spare := promoted.Bits() - t.Bits(); {
	case spare > 0:
		x := l.zextOrTrunc(a, promoted)
		if op == ir.TrailingZeros {
			// A one just above the value stops the count at its width.
			x = l.binary(ir.Or, x, l.bitRange(promoted, t.Bits(), t.Bits()+1))
		}
		x = l.unary(op, x)
		switch op {
		case ir.LeadingZeros:
			x = l.binaryImm(ir.Sub, x, spare)
		case ir.ByteSwap, ir.BitReverse:
			x = l.binaryImm(ir.LShr, x, spare)
		}
		return l.zextOrTrunc(x, t)
	case t.Bits() > l.wordBits:
		return l.wideBitOperation(op, a)
	case op == ir.ByteSwap:
		return l.swapBytes(a)
	case op == ir.TrailingZeros && l.target.Allows(ir.BitReverse, t, t):
		return l.unary(ir.LeadingZeros, l.unary(ir.BitReverse, a))
	}
	return l.expandBitOperation(op, a)
}

// swapBytes swaps the bytes of each pair, then the pairs of each four, and so on.
func (l *Legalizer) swapBytes(a ir.Value) ir.Value {
	for i, mask := range [...]uint64{0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff} {
		if 8<<i < l.typeOf(a).Bits() {
			a = l.swapFields(a, mask, 8<<i)
		}
	}
	return a
}

// swapFields exchanges each field of so many bits that the mask has with the one above it.
func (l *Legalizer) swapFields(a ir.Value, mask uint64, width int) ir.Value {
	lowFields := l.integer(l.typeOf(a), mask)
	up := l.binaryImm(ir.Shl, l.binary(ir.And, a, lowFields), width)
	down := l.binary(ir.And, l.binaryImm(ir.LShr, a, width), lowFields)
	return l.binary(ir.Or, up, down)
}

// alternating is the masks of every other bit, pair of bits and nibble.
var alternating = [...]uint64{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f}

// vectorBitOperation is bitOperation on whole vector registers.
func (l *Legalizer) vectorBitOperation(op ir.Op, a ir.Value) ir.Value {
	switch t := l.typeOf(a); {
	case op == ir.ByteSwap && l.target.ByteShuffles == AnyOrder:
		return l.permuteLaneBytes(a, func(i int) int { return t.Bits()/8 - 1 - i })
	case op == ir.ByteSwap:
		return l.swapLaneBytes(a)
	case op == ir.PopCount && l.allowsOnChunks(ir.SumDifferences, t):
		return l.binary(ir.SumDifferences, l.bitcast(l.unary(op, l.withLanesOf(a, ir.I8)), t), l.zero(t))
	case op == ir.PopCount && l.target.Allows(ir.LookUpBytes, ir.V16I8, ir.V16I8):
		bytes := l.withLanesOf(a, ir.I8)
		return l.sumLaneBytes(l.bitcast(l.mapParts(bytes, bytes, l.lookUpPopCounts), t))
	}
	return l.expandBitOperation(op, a)
}

// permuteLaneBytes gives byte i of each lane the one that pick names.
func (l *Legalizer) permuteLaneBytes(a ir.Value, pick func(i int) int) ir.Value {
	size := l.typeOf(a).Bits() / 8
	return l.mapParts(a, a, func(a, _ ir.Value) ir.Value {
		bytes := l.withLanesOf(a, ir.I8)
		bytes = l.shuffleRegisters(bytes, bytes, func(i int) int { return i/size*size + pick(i%size) })
		return l.bitcast(bytes, l.typeOf(a))
	})
}

// lookUpPopCounts counts the ones in each byte of a register, with a table for its nibbles.
func (l *Legalizer) lookUpPopCounts(bytes, _ ir.Value) ir.Value {
	table := l.constantVector(l.typeOf(bytes), func(i int) uint64 { return uint64(bits.OnesCount(uint(i % 16))) })
	low := l.binary(ir.LookUpBytes, table, l.binaryImm(ir.And, bytes, 15))
	high := l.binary(ir.LookUpBytes, table, l.binaryImm(ir.LShr, bytes, 4))
	return l.binary(ir.Add, low, high)
}

// expandBitOperation expands any but a bswap, on a register or on vectors. It reduces counts of zeros to a ctpop.
func (l *Legalizer) expandBitOperation(op ir.Op, a ir.Value) ir.Value {
	switch op {
	case ir.PopCount:
		return l.popCount(a)
	case ir.BitReverse:
		return l.reverseBits(a)
	case ir.TrailingZeros:
		a = l.binary(ir.And, l.not(a), l.binaryImm(ir.Sub, a, 1))
	case ir.LeadingZeros:
		for by := 1; by < l.typeOf(a).Bits(); by *= 2 {
			a = l.binary(ir.Or, a, l.binaryImm(ir.LShr, a, by))
		}
		a = l.not(a)
	}
	return l.unary(ir.PopCount, a)
}

// swapLaneBytes reverses the pairs of bytes in each lane, and then the bytes of each pair.
func (l *Legalizer) swapLaneBytes(a ir.Value) ir.Value {
	pairs := l.typeOf(a).Bits() / 16
	if pairs == 0 {
		return a
	}
	return l.mapParts(a, a, func(a, _ ir.Value) ir.Value {
		x := l.bitcast(a, ir.V8I16)
		x = l.shuffleRegisters(x, x, func(lane int) int { return lane ^ (pairs - 1) })
		return l.bitcast(l.binary(ir.Or, l.binaryImm(ir.Shl, x, 8), l.binaryImm(ir.LShr, x, 8)), l.typeOf(a))
	})
}

// reverseBits reverses the bytes, and then swaps the bits, pairs and nibbles within each.
func (l *Legalizer) reverseBits(a ir.Value) ir.Value {
	x := l.unary(ir.ByteSwap, a)
	for i, mask := range alternating {
		x = l.swapFields(x, mask, 1<<i)
	}
	return x
}

// popCount adds up ever wider fields, and then all the bytes with one multiplication.
func (l *Legalizer) popCount(x ir.Value) ir.Value {
	t := l.typeOf(x)
	low := func(x ir.Value, step int) ir.Value { return l.binary(ir.And, x, l.integer(t, alternating[step])) }
	x = l.binary(ir.Sub, x, low(l.binaryImm(ir.LShr, x, 1), 0))
	x = l.binary(ir.Add, low(x, 1), low(l.binaryImm(ir.LShr, x, 2), 1))
	x = low(l.binary(ir.Add, x, l.binaryImm(ir.LShr, x, 4)), 2)
	return l.sumLaneBytes(x)
}

// sumLaneBytes adds up the bytes of each lane, whose sum must fit in one.
func (l *Legalizer) sumLaneBytes(x ir.Value) ir.Value {
	t := l.typeOf(x)
	if t.Bits() == 8 {
		return x
	}
	return l.binaryImm(ir.LShr, l.binary(ir.Mul, x, l.integer(t, 0x0101010101010101)), t.Bits()-8)
}

// wideBitOperation is bitOperation on an expanded integer.
func (l *Legalizer) wideBitOperation(op ir.Op, a ir.Value) ir.Value {
	t := l.typeOf(a)
	words := l.parts(a)
	last := len(words) - 1
	if op == ir.ByteSwap || op == ir.BitReverse {
		return l.buildParts(t, func(i int, _ ir.Type) ir.Value { return l.unary(op, words[last-i]) })
	}
	count := l.zero(l.word)
	for i, word := range words {
		// Visit last the word where a count of zeros starts. A word that is not zero discards the count so far.
		if op == ir.TrailingZeros {
			word = words[last-i]
		}
		own := l.unary(op, word)
		if op != ir.PopCount {
			count = l.selectValue(l.isNonZero(word), l.zero(l.word), count)
		}
		count = l.binary(ir.Add, count, own)
	}
	return l.zextOrTrunc(count, t)
}

// carrylessProduct adds up, with Xor, the products of a and each bit of b.
func (l *Legalizer) carrylessProduct(a, b ir.Value) ir.Value {
	const sum, bit = 0, 1 // indices in the loop's state
	t := l.typeOf(a)
	state := l.tempList(l.zero(t), l.integer(t, 1))
	l.repeat(t.Bits(), state, func(s []ir.Value) {
		s[sum] = l.binary(ir.Xor, s[sum], l.binary(ir.Mul, a, l.binary(ir.And, b, s[bit])))
		s[bit] = l.binary(ir.Add, s[bit], s[bit])
	})
	return state[sum]
}
