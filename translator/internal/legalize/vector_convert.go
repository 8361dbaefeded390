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
	case 2*to.Bits() < from.Bits() && l.truncatesAtOnce(a):
		pieces := l.withLanesOf(a, to.Element())
		return l.shuffleWith(pieces, pieces, to.Lanes(), func(i int) int { return i * from.Bits() / to.Bits() })
	case to.Bits() < from.Bits():
		return l.resize(l.halveLanes(a), to, signed)
	case signed && l.allowsConversion(ir.SExt, to, from):
		return l.widenChunks(ir.SExt, a, to)
	case l.allowsConversion(ir.ZExt, to, from) && (to.Bits() > 2*from.Bits() || l.hasWideVectors):
		return l.widenChunks(ir.ZExt, a, to)
	case signed:
		return l.resize(l.doubleLanes(a, l.maskAs(l.isNegative(a), from)), to, signed)
	default:
		return l.resize(l.doubleLanes(a, l.zero(from)), to, signed)
	}
}

// truncatesAtOnce reports whether one shuffle is better than a step for each halving. Steps may become saturating
// packs, which do the work of a clamp.
func (l *Legalizer) truncatesAtOnce(a ir.Value) bool {
	chunks := l.parts(a)
	op := l.f.Insts[chunks[0]].Op
	return len(chunks) == 1 && l.target.ByteShuffles == AnyOrder && (op < ir.SMin || op > ir.UMax)
}

// vectorConvert lowers a conversion from or to a vector of floats.
func (l *Legalizer) vectorConvert(op ir.Op, a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	switch {
	case l.convertsAsBits(from) && op == ir.FPExt:
		return l.convertFloat(l.widenChunks(op, l.bitsOf(a), to.With(ir.F32)), to)
	case l.convertsAsBits(to) && from.Element() == ir.F32:
		return l.bitcast(l.narrowChunks(op, a, to.AsInt()), to)
	case !l.isChunked(from) || !l.isChunked(to):
	case from.IsInt() && from.Bits() < 32:
		return l.convert(ir.SIToFP, l.resize(a, from.With(ir.I32), op == ir.SIToFP), to)
	case to.IsInt() && to.Bits() < 32:
		return l.zextOrTrunc(l.convert(ir.FPToSI, a, to.With(ir.I32)), to)
	case l.allowsConversion(op, to, from) && to.Bits() < from.Bits():
		return l.narrowChunks(op, a, to)
	case l.allowsConversion(op, to, from):
		return l.widenChunks(op, a, to)
	case op == ir.UIToFP && from.Bits() == 32:
		return l.halvesToFloat(a, to)
	case op == ir.UIToFP && to.Bits() == 64:
		return l.u64ToF64Lanes(a, to)
	case op == ir.FPToUI && to.Bits() == 32:
		return l.floatToUnsigned(a, to)
	}
	return l.scalarize(to, func(i int) ir.Value { return l.convert(op, l.lane(a, i), to.Element()) })
}

// allowsConversion reports whether the target converts between the lanes of two vectors.
func (l *Legalizer) allowsConversion(op ir.Op, to, from ir.Type) bool {
	return l.target.Allows(op, narrowChunk(to), narrowChunk(from))
}

// convertsAsBits reports whether t is a vector of halves, and the target converts those in lanes of i16.
func (l *Legalizer) convertsAsBits(t ir.Type) bool {
	return t.IsVector() && t.Element() == ir.F16 && l.target.Allows(ir.FPExt, ir.V4F32, ir.V8I16)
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

// widenChunks uses the target's conversion to lanes that are at least as wide. That reads only as many of its operand's
// low lanes as the result has.
func (l *Legalizer) widenChunks(op ir.Op, a ir.Value, to ir.Type) ir.Value {
	return l.buildParts(to, func(i int, register ir.Type) ir.Value {
		source := l.subvector(a, i*register.Lanes(), register.Lanes())
		return l.emit(ir.Inst{Op: op, Type: register, A: l.parts(source)[0]})
	})
}

// narrowChunks uses the target's conversion to lanes half as wide. That fills the low half of 128 bits, or from a wide
// register all of them.
func (l *Legalizer) narrowChunks(op ir.Op, a ir.Value, to ir.Type) ir.Value {
	chunks := l.parts(a)
	return l.fromNarrowRegisters(to, func(i int, register ir.Type) ir.Value {
		converted := func(chunk ir.Value) ir.Value { return l.emit(ir.Inst{Op: op, Type: register, A: chunk}) }
		switch {
		case isWide(l.typeOf(chunks[0])):
			return converted(chunks[i])
		case 2*i+1 == len(chunks):
			return converted(chunks[2*i])
		}
		// Concatenate the low halves of two results.
		n := register.Lanes()
		low := converted(chunks[2*i])
		high := converted(chunks[2*i+1])
		return l.shuffleRegisters(low, high, func(lane int) int { return lane/(n/2)*n + lane%(n/2) })
	})
}
