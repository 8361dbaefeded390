package legalize

import (
	"strings"

	"example.com/sz/translator/internal/ir"
)

// libM calls the C function that an intrinsic is named after, on scalars.
func (l *Legalizer) libM(name string, t ir.Type, args []ir.Value) ir.Value {
	switch last := len(args) - 1; {
	case t.IsInt():
		long := l.word
		if strings.HasPrefix(name, "ll") {
			long = ir.I64
		}
		return l.resize(l.mathCall(name, long, args...), t, true)
	case l.typeOf(args[last]).IsInt():
		args[last] = l.resize(args[last], ir.I32, true)
	}
	return l.mathCall(name, t, args...)
}

func (l *Legalizer) powerInt(a, exponent ir.Value) ir.Value {
	x := l.computable(a)
	t := l.typeOf(x)
	return l.asFloat(l.library(t, "__powi", modeOf(t), "2", x, l.resize(exponent, ir.I32, true)), l.typeOf(a))
}

// splitFloat gives the two results of frexp, modf or sincos, lane by lane.
func (l *Legalizer) splitFloat(id ir.IntrinsicID, a ir.Value, secondType ir.Type) (first, second ir.Value) {
	t := l.typeOf(a)
	switch {
	case t.IsVector():
		seconds := l.temp(t.Lanes())
		first = l.lanewise(t, func(i int) (lane ir.Value) {
			lane, seconds[i] = l.splitFloat(id, l.lane(a, i), secondType.Element())
			return lane
		})
		return first, l.fromLanes(secondType, seconds)
	case id == ir.SinCos:
		return l.mathCall("sin", t, a), l.mathCall("cos", t, a)
	}
	out := l.scratchSlot(16)
	if id == ir.Frexp {
		first = l.mathCall("frexp", t, a, out)
		return first, l.resize(l.load(ir.I32, out, 0, 0), secondType, true)
	}
	a = l.computable(a)
	first = l.mathCall("modf", l.typeOf(a), a, out)
	return l.asFloat(first, t), l.asFloat(l.load(l.typeOf(a), out, 0, 0), t)
}

func (l *Legalizer) copySign(magnitude, sign ir.Value) ir.Value {
	t := l.typeOf(magnitude)
	signOnly := l.binary(ir.And, l.bitsOf(sign), l.signBit(t.AsInt()))
	return l.bitcast(l.binary(ir.Or, l.bitsOf(l.unary(ir.FAbs, magnitude)), signOnly), t)
}

// extremum is one of the three kinds of minimum or maximum. They differ in whether a NaN wins,
// and in whether -0 is below +0.
func (l *Legalizer) extremum(id ir.IntrinsicID, a, b ir.Value) ir.Value {
	better, onTie := ir.FOLT, ir.Or
	if (id-ir.MinNum)%2 == 1 {
		better, onTie = ir.FOGT, ir.And
	}
	if l.isKnownNumber(b) {
		a, b = b, a
	}
	result := l.choose(l.compare(better, b, a), b, a)
	if id >= ir.Minimum {
		tie := l.bitcast(l.binary(onTie, l.bitsOf(a), l.bitsOf(b)), l.typeOf(a))
		result = l.choose(l.compare(ir.FOEQ, a, b), tie, result)
	}
	// So far a NaN in either has given a.
	if id == ir.Minimum || id == ir.Maximum {
		return l.choose(l.isNaN(b), b, result)
	}
	if l.isKnownNumber(a) {
		return result
	}
	return l.choose(l.isNaN(a), b, result)
}

// isKnownNumber reports whether v is a constant, the same in each lane, that is no NaN.
func (l *Legalizer) isKnownNumber(v ir.Value) bool {
	t := l.typeOf(v).Element()
	if t != ir.F32 && t != ir.F64 {
		return false
	}
	bits, isKnown := l.known(v)
	format := formatOf(t)
	return isKnown && bits&ir.LowBits(t.Bits()-1) <= ir.LowBits(format.exponentBits)<<format.exponentShift
}

// isClass tests a scalar against llvm.is.fpclass's mask, by where the bits of its magnitude fall.
func (l *Legalizer) isClass(a ir.Value, classes uint64) ir.Value {
	format, bits := formatOf(l.typeOf(a)), l.bitsOf(a)
	t := l.typeOf(bits)
	magnitude := l.binary(ir.And, bits, l.signedMax(t))
	infinity := l.bitRange(t, format.quietBit()+1, t.Bits()-1)
	// The mask's bits are the two NaNs, then the negative classes down to zero, and the positive ones up.
	const signaling, quiet, positiveZero = 0, 1, 6
	rank := l.integer(ir.I32, positiveZero)
	for _, start := range l.list(l.integer(t, 1), l.bitRange(t, format.exponentShift, format.exponentShift+1), infinity) {
		rank = l.binary(ir.Add, rank, l.resize(l.compare(ir.UGE, magnitude, start), ir.I32, false))
	}
	rank = l.choose(l.isNegative(bits), l.binary(ir.Sub, l.integer(ir.I32, 2*positiveZero-1), rank), rank)
	isQuiet := l.compare(ir.UGE, magnitude, l.bitRange(t, format.quietBit(), t.Bits()-1))
	nan := l.choose(isQuiet, l.integer(ir.I32, quiet), l.integer(ir.I32, signaling))
	rank = l.choose(l.compare(ir.UGT, magnitude, infinity), nan, rank)
	return l.resize(l.binary(ir.LShr, l.integer(ir.I32, classes), rank), ir.I1, false)
}

// saturatingInt converts a scalar, giving the nearest limit for what is out of range and 0 for NaN.
func (l *Legalizer) saturatingInt(a ir.Value, to ir.Type, signed bool) ir.Value {
	a = l.computable(a)
	t := l.typeOf(a)
	lowest, highest := l.limits(to, signed)
	op, above, floor := ir.FPToUI, l.twoToThe(t, to.Bits()), l.zero(t)
	if signed {
		op, above = ir.FPToSI, l.twoToThe(t, to.Bits()-1)
		floor = l.unary(ir.FNeg, above)
	}
	result := l.choose(l.compare(ir.FOGE, a, above), highest, l.convert(op, a, to))
	result = l.choose(l.compare(ir.FOLE, a, floor), lowest, result)
	return l.choose(l.isNaN(a), l.zero(to), result)
}
