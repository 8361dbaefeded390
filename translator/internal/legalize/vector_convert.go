package legalize

import "example.com/sz/translator/internal/ir"

// vectorResize truncates or extends lanes, by a factor of two at a time.
func (l *Legalizer) vectorResize(a ir.Value, to ir.Type, signed bool) ir.Value {
	switch from := l.typeOf(a); {
	case from.Element() == ir.I1 && l.isChunked(to):
		if signed {
			return l.maskAs(a, to)
		}
		return l.binaryImm(ir.And, l.maskAs(a, to), 1)
	case to.Element() == ir.I1 && l.isChunked(from):
		return l.newMask(l.negate(l.binaryImm(ir.And, a, 1)))
	case !l.isChunked(from) || !l.isChunked(to):
		return l.scalarize(to, func(i int) ir.Value { return l.resize(l.lane(a, i), to.Element(), signed) })
	case to.Bits() < from.Bits():
		return l.resize(l.halveLanes(a), to, signed)
	case signed:
		return l.resize(l.doubleLanes(a, l.maskAs(l.isNegative(a), from)), to, signed)
	default:
		return l.resize(l.doubleLanes(a, l.zero(from)), to, signed)
	}
}

// vectorConvert lowers a conversion from or to a vector of floats.
func (l *Legalizer) vectorConvert(op ir.Op, a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	switch {
	case !l.isChunked(from) || !l.isChunked(to):
	case from.IsInt() && from.Bits() < 32:
		return l.convert(ir.SIToFP, l.resize(a, from.With(ir.I32), op == ir.SIToFP), to)
	case to.IsInt() && to.Bits() < 32:
		return l.zextOrTrunc(l.convert(ir.FPToSI, a, to.With(ir.I32)), to)
	case l.target.Allows(op, chunkType(to), chunkType(from)):
		return l.convertChunks(op, a, to)
	case op == ir.UIToFP && from.Bits() == 32:
		return l.halvesToFloat(a, to)
	case op == ir.UIToFP && to.Bits() == 64:
		return l.u64ToF64Lanes(a, to)
	case op == ir.FPToUI && to.Bits() == 32:
		return l.floatToUnsigned(a, to)
	}
	return l.scalarize(to, func(i int) ir.Value { return l.convert(op, l.lane(a, i), to.Element()) })
}

// u64ToF64Lanes converts without a conversion instruction. Each half of a lane goes into the significand of a
// large power of two, which makes the floats 2^84 + high*2^32 and 2^52 + low. Then the powers are subtracted.
func (l *Legalizer) u64ToF64Lanes(a ir.Value, to ir.Type) ir.Value {
	biased := func(half ir.Value, power int) ir.Value {
		return l.bitcast(l.binary(ir.Or, half, l.bitsOf(l.pow2Constant(to, power))), to)
	}
	high := biased(l.binaryImm(ir.LShr, a, 32), 84)
	high = l.binary(ir.FSub, high, l.pow2Constant(to, 84))
	high = l.binary(ir.FSub, high, l.pow2Constant(to, 52))
	low := biased(l.binary(ir.And, a, l.bitRange(l.typeOf(a), 0, 32)), 52)
	// FAbs keeps zero positive when rounding down.
	return l.unary(ir.FAbs, l.binary(ir.FAdd, high, low))
}

// convertChunks uses the target's conversions. Where the widths differ, those read or write only the low half
// of the register with the narrower lanes.
func (l *Legalizer) convertChunks(op ir.Op, a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	chunks := l.parts(a)
	return l.buildParts(to, func(i int, register ir.Type) ir.Value {
		converted := func(chunk ir.Value) ir.Value { return l.emit(ir.Inst{Op: op, Type: register, A: chunk}) }
		n := register.Lanes()
		switch {
		case to.Bits() == from.Bits():
			return converted(chunks[i])
		case to.Bits() > from.Bits():
			// An odd register of the result needs the high half of its source moved down.
			source := chunks[i/2]
			return converted(l.shuffleRegisters(source, source, func(lane int) int { return (lane + i%2*n) % (2 * n) }))
		case 2*i+1 == len(chunks):
			return converted(chunks[2*i])
		}
		// Concatenate the low halves of two results.
		low := converted(chunks[2*i])
		high := converted(chunks[2*i+1])
		return l.shuffleRegisters(low, high, func(lane int) int { return lane/(n/2)*n + lane%(n/2) })
	})
}
