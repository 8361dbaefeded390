package legalize

import "example.com/sz/translator/internal/ir"

// This file converts between floats and integers where the target cannot.

// signedCarrier is the narrowest integer that the target converts to and from t, and that holds
// all values of an integer type; or Void.
func (l *Legalizer) signedCarrier(t, integer ir.Type, signed bool) ir.Type {
	for _, carrier := range [...]ir.Type{ir.I32, ir.I64} {
		holds := integer.Bits() < carrier.Bits() || signed && integer == carrier
		if holds && l.target.Allows(ir.SIToFP, t, carrier) {
			return carrier
		}
	}
	return ir.Void
}

// libraryWidth is the integer that libgcc's conversions take for one of a type.
func libraryWidth(t ir.Type) ir.Type { return max(ir.Int(ir.CeilPow2(t.Bits())), ir.I32) }

func (l *Legalizer) intToFloat(a ir.Value, to ir.Type, signed bool) ir.Value {
	from := l.typeOf(a)
	switch carrier := l.signedCarrier(to, from, signed); {
	case isHalf(to):
		return l.asFloat(l.intToFloat(a, ir.F32, signed), to)
	case carrier != ir.Void:
		return l.convert(ir.SIToFP, l.resize(a, carrier, signed), to)
	case from.Bits() <= 2*l.wordBits && l.word == ir.I32 && to != ir.F128:
		return l.pairToFloat(a, to, signed)
	case from == ir.I64 && to == ir.F80:
		wrapped := l.convert(ir.SIToFP, a, to)
		return l.choose(l.isNegative(a), l.binary(ir.FAdd, wrapped, l.twoToThe(to, 64)), wrapped)
	case from == ir.I64 && to == ir.F64:
		return l.halvesToFloat(a, to)
	case from == ir.I64 && l.target.Allows(ir.SIToFP, to, from):
		// Halve a large number, keeping its last bit for the rounding, and double the result.
		large := l.isNegative(a)
		halved := l.binary(ir.Or, l.with(ir.LShr, a, 1), l.with(ir.And, a, 1))
		converted := l.convert(ir.SIToFP, l.choose(large, halved, a), to)
		return l.choose(large, l.binary(ir.FAdd, converted, converted), converted)
	case from.Bits() > 2*l.wordBits && signed:
		magnitude := l.intToFloat(l.unary(ir.Abs, a), to, false)
		return l.choose(l.isNegative(a), l.unary(ir.FNeg, magnitude), magnitude)
	case from.Bits() > 2*l.wordBits:
		return l.hugeToFloat(a, to)
	}
	name, width := "__floatun", libraryWidth(from)
	if signed {
		name = "__float"
	}
	return l.library(to, name, modeOf(width), modeOf(to), l.resize(a, width, signed))
}

// halvesToFloat converts an unsigned number whose halves the float holds exactly, so that only their sum rounds.
func (l *Legalizer) halvesToFloat(a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	half := from.Bits() / 2
	high, low := l.convert(ir.SIToFP, l.with(ir.LShr, a, half), to), l.convert(ir.SIToFP, l.binary(ir.And, a, l.bitRange(from, 0, half)), to)
	return l.binary(ir.FAdd, l.binary(ir.FMul, high, l.twoToThe(to, half)), low)
}

// pairToFloat adds up two words of 32 bits, each of which an f64 holds exactly. So the result is
// rounded once, by the sum or after one that is exact.
func (l *Legalizer) pairToFloat(a ir.Value, to ir.Type, signed bool) ir.Value {
	if l.typeOf(a) == l.word {
		biased := l.convert(ir.SIToFP, l.binary(ir.Xor, a, l.signBit(l.word)), ir.F64)
		return l.asFloat(l.unary(ir.FAbs, l.binary(ir.FAdd, biased, l.twoToThe(ir.F64, 31))), to)
	}
	words, sum := l.parts(l.pad(a, signed)), ir.F80
	if to == ir.F64 {
		sum = to
	}
	high := l.binary(ir.FMul, l.intToFloat(words[1], sum, signed), l.twoToThe(sum, 32))
	return l.asFloat(l.binary(ir.FAdd, high, l.intToFloat(words[0], sum, false)), to)
}

// hugeToFloat converts more leading bits than the significand has, the last of which records
// whether any below were set, and scales the result.
func (l *Legalizer) hugeToFloat(a ir.Value, to ir.Type) ir.Value {
	from, pair := l.typeOf(a), doubled(l.word)
	if to.Bits() > pair.Bits() {
		pair = ir.I128
		if from.Bits() <= pair.Bits() {
			// Each half is exact, so only the sum rounds.
			a = l.resize(a, pair, false)
			high := l.binary(ir.FMul, l.intToFloat(l.highHalf(a), to, false), l.twoToThe(to, 64))
			return l.binary(ir.FAdd, high, l.intToFloat(l.resize(a, ir.I64, false), to, false))
		}
	}
	zeros := l.resize(l.unary(ir.LeadingZeros, a), ir.I32, false)
	excess := l.binary(ir.USubSat, l.integer(ir.I32, uint64(from.Bits()-pair.Bits())), zeros)
	amount := l.resize(excess, from, false)
	leading := l.binary(ir.LShr, a, amount)
	sticky := l.compare(ir.NE, l.binary(ir.Shl, leading, amount), a)
	rounded := l.intToFloat(l.binary(ir.Or, l.resize(leading, pair, false), l.resize(sticky, pair, false)), to, false)
	return l.binary(ir.FMul, rounded, l.powerOfTwo(to, excess))
}

func (l *Legalizer) floatToInt(a ir.Value, to ir.Type, signed bool) ir.Value {
	a = l.computable(a)
	from := l.typeOf(a)
	switch carrier := l.signedCarrier(from, to, signed); {
	case carrier != ir.Void:
		return l.resize(l.convert(ir.FPToSI, a, carrier), to, false)
	case to == l.word && l.target.Allows(ir.FPToSI, to, from):
		return l.floatToUnsigned(a, to)
	case to.Bits() > 2*l.wordBits:
		return l.floatToHuge(a, to)
	}
	name, width := "__fixuns", libraryWidth(to)
	if signed {
		name = "__fix"
	}
	return l.resize(l.library(width, name, modeOf(from), modeOf(width), a), to, false)
}

// floatToUnsigned brings a large number into the signed range, and puts the top bit back afterwards.
func (l *Legalizer) floatToUnsigned(a ir.Value, to ir.Type) ir.Value {
	from := l.typeOf(a)
	half := l.twoToThe(from, to.Bits()-1)
	large := l.compare(ir.FOGE, a, half)
	low := l.convert(ir.FPToSI, l.binary(ir.FSub, a, l.choose(large, half, l.zero(from))), to)
	return l.binary(ir.Xor, low, l.choose(large, l.signBit(to), l.zero(to)))
}

// floatToHuge shifts the significand to where the exponent says.
func (l *Legalizer) floatToHuge(a ir.Value, to ir.Type) ir.Value {
	format, bits := formatOf(l.typeOf(a)), l.bitsOf(a)
	t, point := l.typeOf(bits), format.quietBit()+1
	roomy := max(t, to)
	exponent := l.with(ir.And, l.resize(l.with(ir.LShr, bits, format.exponentShift), ir.I32, false), 1<<format.exponentBits-1)
	significand := l.resize(l.binary(ir.Or, l.binary(ir.And, bits, l.bitRange(t, 0, point)), l.bitRange(t, point, point+1)), roomy, false)
	whole := l.integer(ir.I32, uint64(format.bias()+point))
	down, up := l.with(ir.UMin, l.binary(ir.USubSat, whole, exponent), point+1), l.binary(ir.USubSat, exponent, whole)
	magnitude := l.binary(ir.Shl, l.binary(ir.LShr, significand, l.resize(down, roomy, false)), l.resize(up, roomy, false))
	return l.negateWhere(l.resize(magnitude, to, false), l.resize(l.isNegative(bits), to, true))
}
