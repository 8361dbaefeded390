package legalize

import "example.com/sz/translator/internal/ir"

// This file converts between floats and integers where the target cannot.

// promotedForConversion is the narrowest signed integer that holds all values of an integer type, and that
// the target converts to or from the float t with op, which is SIToFP or FPToSI; or Void.
func (l *Legalizer) promotedForConversion(op ir.Op, t, integer ir.Type, signed bool) ir.Type {
	for _, promoted := range [...]ir.Type{ir.I32, ir.I64} {
		holds := integer.Bits() < promoted.Bits() || signed && integer == promoted
		to, from := t, promoted
		if op == ir.FPToSI {
			to, from = from, to
		}
		if holds && l.target.Allows(op, to, from) {
			return promoted
		}
	}
	return ir.Void
}

// libcallInteger is the type that an integer is promoted to for libgcc's conversions.
func libcallInteger(t ir.Type) ir.Type { return max(ir.Int(ir.CeilPow2(t.Bits())), ir.I32) }

func (l *Legalizer) intToFloat(a ir.Value, to ir.Type, signed bool) ir.Value {
	from := l.typeOf(a)
	switch promoted := l.promotedForConversion(ir.SIToFP, to, from, signed); {
	case isHalf(to):
		return l.convertFloat(l.intToFloat(a, ir.F32, signed), to)
	case promoted != ir.Void:
		return l.convert(ir.SIToFP, l.resize(a, promoted, signed), to)
	case l.canSumWords(from, to):
		return l.pairToFloat(a, to, signed)
	case from == ir.I64 && to == ir.F80 && l.target.Allows(ir.SIToFP, to, from):
		// An f80 holds any i64 exactly, so convert it as signed and add 2^64 if that was negative.
		wrapped := l.convert(ir.SIToFP, a, to)
		return l.selectValue(l.isNegative(a), l.binary(ir.FAdd, wrapped, l.pow2Constant(to, 64)), wrapped)
	case from == ir.I64 && to == ir.F64 && l.target.Allows(ir.SIToFP, to, from):
		return l.halvesToFloat(a, to)
	case from == ir.I64 && l.target.Allows(ir.SIToFP, to, from):
		// Halve a large number, keeping its last bit for the rounding, and double the result.
		large := l.isNegative(a)
		halved := l.binary(ir.Or, l.binaryImm(ir.LShr, a, 1), l.binaryImm(ir.And, a, 1))
		converted := l.convert(ir.SIToFP, l.selectValue(large, halved, a), to)
		return l.selectValue(large, l.binary(ir.FAdd, converted, converted), converted)
	case from.Bits() > 2*l.wordBits && signed:
		magnitude := l.intToFloat(l.unary(ir.Abs, a), to, false)
		return l.selectValue(l.isNegative(a), l.unary(ir.FNeg, magnitude), magnitude)
	case from.Bits() > 2*l.wordBits:
		return l.hugeToFloat(a, to)
	}
	name := "__floatun"
	width := libcallInteger(from)
	if signed {
		name = "__float"
	}
	return l.libcall(to, name, modeOf(width), modeOf(to), l.resize(a, width, signed))
}

// halvesToFloat converts an unsigned number whose halves the float holds exactly, so that only their sum rounds.
func (l *Legalizer) halvesToFloat(a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	half := from.Bits() / 2
	high := l.convert(ir.SIToFP, l.binaryImm(ir.LShr, a, half), to)
	low := l.convert(ir.SIToFP, l.binary(ir.And, a, l.bitRange(from, 0, half)), to)
	return l.binary(ir.FAdd, l.binary(ir.FMul, high, l.pow2Constant(to, half)), low)
}

// canSumWords reports whether the target has the conversions that pairToFloat needs.
func (l *Legalizer) canSumWords(from, to ir.Type) bool {
	if l.word != ir.I32 || from.Bits() < 32 || from.Bits() > 64 || to == ir.F128 {
		return false
	}
	needsF80 := from != ir.I32 && to != ir.F64
	return l.target.Allows(ir.SIToFP, ir.F64, ir.I32) && (!needsF80 || l.target.Allows(ir.SIToFP, ir.F80, ir.I32))
}

// pairToFloat converts an integer of one or two 32-bit words, each of which an f64 holds exactly. The result
// is rounded only once: by their sum in f64, or after their exact sum in f80.
func (l *Legalizer) pairToFloat(a ir.Value, to ir.Type, signed bool) ir.Value {
	if l.typeOf(a) == l.word {
		// Convert a - 2^31 as signed, and add 2^31 again. FAbs keeps zero positive when rounding down.
		biased := l.convert(ir.SIToFP, l.binary(ir.Xor, a, l.signBit(l.word)), ir.F64)
		unbiased := l.binary(ir.FAdd, biased, l.pow2Constant(ir.F64, 31))
		return l.convertFloat(l.unary(ir.FAbs, unbiased), to)
	}
	words := l.parts(l.promote(a, signed))
	sum := ir.F80
	if to == ir.F64 {
		sum = to
	}
	high := l.binary(ir.FMul, l.intToFloat(words[1], sum, signed), l.pow2Constant(sum, 32))
	return l.convertFloat(l.binary(ir.FAdd, high, l.intToFloat(words[0], sum, false)), to)
}

// hugeToFloat converts an unsigned integer that is too wide for libgcc. It converts more leading bits than
// the significand has, with a sticky bit for all the rest, and scales the result.
func (l *Legalizer) hugeToFloat(a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	pair := doubled(l.word)
	if to.Bits() > pair.Bits() {
		pair = ir.I128
		if from.Bits() <= pair.Bits() {
			// Each half is exact, so only the sum rounds.
			a = l.zextOrTrunc(a, pair)
			high := l.binary(ir.FMul, l.intToFloat(l.highHalf(a), to, false), l.pow2Constant(to, 64))
			return l.binary(ir.FAdd, high, l.intToFloat(l.zextOrTrunc(a, ir.I64), to, false))
		}
	}
	zeros := l.zextOrTrunc(l.unary(ir.LeadingZeros, a), ir.I32)
	excess := l.binary(ir.USubSat, l.integer(ir.I32, uint64(from.Bits()-pair.Bits())), zeros)
	amount := l.zextOrTrunc(excess, from)
	leading := l.binary(ir.LShr, a, amount)
	sticky := l.compare(ir.NE, l.binary(ir.Shl, leading, amount), a)
	leading = l.binary(ir.Or, l.zextOrTrunc(leading, pair), l.zextOrTrunc(sticky, pair))
	rounded := l.intToFloat(leading, to, false)
	return l.binary(ir.FMul, rounded, l.powerOfTwo(to, excess))
}

func (l *Legalizer) floatToInt(a ir.Value, to ir.Type, signed bool) ir.Value {
	a = l.promoteHalf(a)
	from := l.typeOf(a)
	switch promoted := l.promotedForConversion(ir.FPToSI, from, to, signed); {
	case promoted != ir.Void:
		return l.zextOrTrunc(l.convert(ir.FPToSI, a, promoted), to)
	case to == l.word && l.target.Allows(ir.FPToSI, to, from):
		return l.floatToUnsigned(a, to)
	case to.Bits() > 2*l.wordBits:
		return l.floatToHuge(a, to)
	}
	name := "__fixuns"
	width := libcallInteger(to)
	if signed {
		name = "__fix"
	}
	return l.zextOrTrunc(l.libcall(width, name, modeOf(from), modeOf(width), a), to)
}

// floatToUnsigned brings a large number into the signed range, and puts the top bit back afterwards.
func (l *Legalizer) floatToUnsigned(a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	half := l.pow2Constant(from, to.Bits()-1)
	large := l.compare(ir.FOGE, a, half)
	low := l.convert(ir.FPToSI, l.binary(ir.FSub, a, l.selectValue(large, half, l.zero(from))), to)
	return l.binary(ir.Xor, low, l.selectValue(large, l.signBit(to), l.zero(to)))
}

// floatToHuge converts to an integer that is too wide for libgcc, by shifting the significand by the exponent.
func (l *Legalizer) floatToHuge(a ir.Value, to ir.Type) ir.Value {
	format := formatOf(l.typeOf(a))
	bits := l.bitsOf(a)
	t := l.typeOf(bits)
	point := format.quietBit() + 1 // the number of bits in the fraction
	wide := max(t, to)

	exponent := l.zextOrTrunc(l.binaryImm(ir.LShr, bits, format.exponentShift), ir.I32)
	exponent = l.binaryImm(ir.And, exponent, 1<<format.exponentBits-1)
	fraction := l.binary(ir.And, bits, l.bitRange(t, 0, point))
	significand := l.zextOrTrunc(l.binary(ir.Or, fraction, l.bitRange(t, point, point+1)), wide)

	// At this exponent, the significand is the result. At least one of the two shifts is zero.
	unshifted := l.integer(ir.I32, uint64(format.bias()+point))
	down := l.binaryImm(ir.UMin, l.binary(ir.USubSat, unshifted, exponent), point+1)
	up := l.binary(ir.USubSat, exponent, unshifted)
	magnitude := l.binary(ir.LShr, significand, l.zextOrTrunc(down, wide))
	magnitude = l.binary(ir.Shl, magnitude, l.zextOrTrunc(up, wide))
	return l.negateIf(l.zextOrTrunc(magnitude, to), l.sextOrTrunc(l.isNegative(bits), to))
}
