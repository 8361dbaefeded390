package legalize

import "example.com/sz/translator/internal/ir"

// A floatFormat places the exponent among a float's bits.
type floatFormat struct {
	exponentShift, exponentBits int
	// explicitOne is set if the leading bit of the significand is stored, just below the exponent.
	explicitOne bool
}

func formatOf(t ir.Type) floatFormat {
	switch t.Element() {
	case ir.F16:
		return floatFormat{10, 5, false}
	case ir.BF16:
		return floatFormat{7, 8, false}
	case ir.F32:
		return floatFormat{23, 8, false}
	case ir.F64:
		return floatFormat{52, 11, false}
	case ir.F80:
		return floatFormat{64, 15, true}
	}
	return floatFormat{112, 15, false}
}

func (f floatFormat) bias() int { return 1<<(f.exponentBits-1) - 1 }

// quietBit is the position of the bit that makes a NaN quiet.
func (f floatFormat) quietBit() int {
	if f.explicitOne {
		return f.exponentShift - 2
	}
	return f.exponentShift - 1
}

// modeOf is how the names of libgcc's routines spell a type.
func modeOf(t ir.Type) string {
	switch t {
	case ir.I32:
		return "si"
	case ir.I64:
		return "di"
	case ir.I128:
		return "ti"
	case ir.F16:
		return "hf"
	case ir.BF16:
		return "bf"
	case ir.F32:
		return "sf"
	case ir.F64:
		return "df"
	case ir.F80:
		return "xf"
	}
	return "tf"
}

// resizeSuffix is modeOf a float with the "2" that ends the names of conversions between floats.
func resizeSuffix(t ir.Type) string {
	const all = "hf2bf2sf2df2xf2tf2"
	for i := 0; ; i += 3 {
		if all[i:i+2] == modeOf(t) {
			return all[i : i+3]
		}
	}
}

// isHalf reports whether t is one of the 16-bit floats, which are computed as f32.
func isHalf(t ir.Type) bool { return t.IsFloat() && t.Bits() == 16 }

// asFloat converts between floating-point types, in either direction.
func (l *Legalizer) asFloat(a ir.Value, to ir.Type) ir.Value {
	switch from := l.typeOf(a); {
	case from == to:
		return a
	case to.Bits() < from.Bits():
		return l.convert(ir.FPTrunc, a, to)
	}
	return l.convert(ir.FPExt, a, to)
}

// computable is a, or the f32 that equals a 16-bit float.
func (l *Legalizer) computable(a ir.Value) ir.Value {
	if t := l.typeOf(a); isHalf(t) {
		return l.asFloat(a, t.With(ir.F32))
	}
	return a
}

func (l *Legalizer) floatBinary(op ir.Op, a, b ir.Value) ir.Value {
	switch t := l.typeOf(a); {
	case isHalf(t):
		return l.asFloat(l.binary(op, l.computable(a), l.computable(b)), t)
	case op == ir.FRem:
		return l.mathCall("fmod", t, a, b)
	default:
		return l.library(t, [...]string{"__add", "__sub", "__mul", "__div"}[op-ir.FAdd], modeOf(t), "3", a, b)
	}
}

// mathCall calls the C library's function for the type of the first argument.
func (l *Legalizer) mathCall(name string, result ir.Type, args ...ir.Value) ir.Value {
	t, suffix := l.typeOf(args[0]), ""
	switch t {
	case ir.F16, ir.BF16:
		wider, returned := ir.F32, result
		if name == "fma" {
			wider = ir.F64 // f32 would round twice
		}
		if result == t {
			returned = wider
		}
		widened := l.each(len(args), func(i int) ir.Value {
			if l.typeOf(args[i]) == t {
				return l.asFloat(args[i], wider)
			}
			return args[i]
		})
		return l.asFloat(l.mathCall(name, returned, widened...), result)
	case ir.F32:
		suffix = "f"
	case ir.F80:
		suffix = "l"
	case ir.F128:
		suffix = "f128"
	}
	return l.library(result, "", name, suffix, args...)
}

func (l *Legalizer) floatCompare(p ir.Pred, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	if isHalf(t) {
		return l.compare(p, l.computable(a), l.computable(b))
	}
	// Each routine's result compares with zero as its operands do, unless they are unordered.
	routine := func(name string, test ir.Pred) ir.Value {
		return l.compare(test, l.library(ir.I32, name, modeOf(t), "2", a, b), l.zero(ir.I32))
	}
	switch p {
	case ir.FFalse:
		return l.truth(false)
	case ir.FOEQ:
		return routine("__eq", ir.EQ)
	case ir.FOGT:
		return routine("__gt", ir.SGT)
	case ir.FOGE:
		return routine("__ge", ir.SGE)
	case ir.FOLT:
		return routine("__lt", ir.SLT)
	case ir.FOLE:
		return routine("__le", ir.SLE)
	case ir.FORD:
		return routine("__unord", ir.EQ)
	case ir.FONE:
		return l.binary(ir.And, routine("__unord", ir.EQ), routine("__eq", ir.NE))
	}
	return l.not(l.floatCompare(p.Inverse(), a, b))
}

func (l *Legalizer) isNaN(a ir.Value) ir.Value { return l.compare(ir.FUNO, a, a) }

// resizeFloat converts between floats where the target cannot.
func (l *Legalizer) resizeFloat(a ir.Value, to ir.Type) ir.Value {
	switch from := l.typeOf(a); {
	case from == ir.BF16:
		return l.asFloat(l.bitcast(l.with(ir.Shl, l.resize(l.bitsOf(a), ir.I32, false), 16), ir.F32), to)
	case from == ir.F16 && to != ir.F32:
		return l.asFloat(l.computable(a), to)
	case to.Bits() > from.Bits():
		return l.library(to, "__extend", modeOf(from), resizeSuffix(to), a)
	case from == ir.F32 && to == ir.BF16:
		// Only the newest libgcc has this one. Adding just under half, and the last bit kept, rounds to even.
		bits := l.bitsOf(a)
		rounded := l.binary(ir.Add, l.with(ir.Add, bits, 0x7fff), l.with(ir.And, l.with(ir.LShr, bits, 16), 1))
		return l.bitcast(l.highHalf(l.choose(l.isNaN(a), l.with(ir.Or, bits, 1<<22), rounded)), to)
	default:
		return l.library(to, "__trunc", modeOf(from), resizeSuffix(to), a)
	}
}

// powerOfTwo is 2 to a non-negative i32, or infinity if that is too large.
func (l *Legalizer) powerOfTwo(t ir.Type, exponent ir.Value) ir.Value {
	format := formatOf(t)
	biased := l.with(ir.Add, exponent, format.bias())
	if n, ok := l.known(biased); ok {
		biased = l.integer(ir.I32, min(n, ir.LowBits(format.exponentBits)))
	} else {
		biased = l.with(ir.UMin, biased, 1<<format.exponentBits-1)
	}
	bits := l.with(ir.Shl, l.resize(biased, t.AsInt(), false), format.exponentShift)
	if format.explicitOne {
		bits = l.binary(ir.Or, bits, l.bitRange(t.AsInt(), format.exponentShift-1, format.exponentShift))
	}
	return l.bitcast(bits, t)
}

func (l *Legalizer) twoToThe(t ir.Type, exponent int) ir.Value {
	return l.powerOfTwo(t, l.integer(ir.I32, uint64(exponent)))
}

// signedCarrier is the narrowest integer that the target converts to and from t, and that holds
// all values of an integer type; or Void.
func (l *Legalizer) signedCarrier(t, integer ir.Type, signed bool) ir.Type {
	for _, carrier := range [...]ir.Type{ir.I32, ir.I64} {
		holds := integer.Bits() < carrier.Bits() || signed && integer == carrier
		if holds && l.target.allows(ir.SIToFP, t, carrier) {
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
	case from == ir.I64 && l.target.allows(ir.SIToFP, to, from):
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

// hugeToFloat converts the leading two words, whose last bit records whether any below were set,
// and scales the result.
func (l *Legalizer) hugeToFloat(a ir.Value, to ir.Type) ir.Value {
	from, pair := l.typeOf(a), doubled(l.word)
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
	case to == l.word && l.target.allows(ir.FPToSI, to, from):
		half := l.twoToThe(from, l.wordBits-1)
		large := l.compare(ir.FOGE, a, half)
		low := l.convert(ir.FPToSI, l.binary(ir.FSub, a, l.choose(large, half, l.zero(from))), to)
		return l.binary(ir.Xor, low, l.choose(large, l.signBit(to), l.zero(to)))
	case to.Bits() > 2*l.wordBits:
		return l.floatToHuge(a, to)
	}
	name, width := "__fixuns", libraryWidth(to)
	if signed {
		name = "__fix"
	}
	return l.resize(l.library(width, name, modeOf(from), modeOf(width), a), to, false)
}

// floatToHuge lowers the exponent until the number fits two words, and shifts the result back.
func (l *Legalizer) floatToHuge(a ir.Value, to ir.Type) ir.Value {
	from, pair := l.typeOf(a), doubled(l.word)
	format, bits := formatOf(from), l.bitsOf(a)
	exponent := l.with(ir.And, l.resize(l.with(ir.LShr, bits, format.exponentShift), ir.I32, false), 1<<format.exponentBits-1)
	excess := l.with(ir.USubSat, exponent, format.bias()+pair.Bits()-2)
	scaled := l.binary(ir.Sub, bits, l.with(ir.Shl, l.resize(excess, from.AsInt(), false), format.exponentShift))
	leading := l.floatToInt(l.bitcast(scaled, from), pair, true)
	return l.binary(ir.Shl, l.resize(leading, to, true), l.resize(excess, to, false))
}
