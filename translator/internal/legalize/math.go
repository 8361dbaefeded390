package legalize

import (
	"strings"

	"example.com/sz/translator/internal/ir"
)

// mathOps is the instruction for each function of libm that may have one.
var mathOps = map[string]ir.Op{
	"fma": ir.FMulAdd, "floor": ir.Floor, "ceil": ir.Ceil, "trunc": ir.RoundToZero, "round": ir.Round,
	"roundeven": ir.RoundEven, "rint": ir.Rint, "nearbyint": ir.NearbyInt,
}

// mathOp is the instruction that does what an intrinsic does, or Nop.
func mathOp(id ir.IntrinsicID, name string) ir.Op {
	switch {
	case id == ir.LibM:
		return mathOps[name]
	case id == ir.MulAdd:
		return ir.FMulAdd
	case id >= ir.MinNum && id <= ir.Maximum:
		return ir.FMinNum + ir.Op(id-ir.MinNum)
	}
	return ir.Nop
}

func operandCount(math ir.Op) int {
	switch {
	case math == ir.FMulAdd:
		return 3
	case math <= ir.FMaximum:
		return 2
	}
	return 1
}

func (l *Legalizer) allowsMath(op ir.Op, t ir.Type) bool {
	return l.target.Allows(op, t, t) || l.isChunked(t) && l.allowsOnChunks(op, t)
}

// emitMath applies an operation that allowsMath to each register of its operands.
func (l *Legalizer) emitMath(op ir.Op, t ir.Type, args []ir.Value) ir.Value {
	return l.buildParts(t, func(i int, register ir.Type) ir.Value {
		var operands [3]ir.Value
		for n, arg := range args {
			if l.typeOf(arg) != t {
				ir.FailMalformed("the operands of %v do not fit it", op)
			}
			operands[n] = l.parts(arg)[i]
		}
		return l.emit(ir.Inst{Op: op, Type: register, A: operands[0], B: operands[1], C: operands[2]})
	})
}

// roundAway rounds ties away from zero: it adds the float just below a half, and truncates.
func (l *Legalizer) roundAway(a ir.Value) ir.Value {
	t := l.typeOf(a)
	format := formatOf(t)
	belowHalf := l.integer(t, uint64(format.bias()-1)<<format.exponentShift-1)
	return l.emitMath(ir.RoundToZero, t, l.tempList(l.binary(ir.FAdd, a, l.copySign(belowHalf, a))))
}

// libM calls the C function that an intrinsic is named after, on scalars.
func (l *Legalizer) libM(name string, t ir.Type, args []ir.Value) ir.Value {
	switch last := len(args) - 1; {
	case t.IsInt(): // lround, llrint and the like
		long := l.word
		if strings.HasPrefix(name, "ll") {
			long = ir.I64
		}
		return l.sextOrTrunc(l.mathCall(name, long, args...), t)
	case l.typeOf(args[last]).IsInt(): // ldexp
		args[last] = l.sextOrTrunc(args[last], ir.I32)
	}
	return l.mathCall(name, t, args...)
}

func (l *Legalizer) powerInt(a, exponent ir.Value) ir.Value {
	x := l.promoteHalf(a)
	t := l.typeOf(x)
	power := l.libcall(t, "__powi", modeOf(t), "2", x, l.sextOrTrunc(exponent, ir.I32))
	return l.convertFloat(power, l.typeOf(a))
}

// mathWithTwoResults returns the two results of frexp, modf or sincos. It scalarizes a vector.
func (l *Legalizer) mathWithTwoResults(id ir.IntrinsicID, a ir.Value, secondType ir.Type) (first, second ir.Value) {
	t := l.typeOf(a)
	switch {
	case t.IsVector():
		seconds := l.tempValues(t.Lanes())
		first = l.scalarize(t, func(i int) (lane ir.Value) {
			lane, seconds[i] = l.mathWithTwoResults(id, l.lane(a, i), secondType.Element())
			return lane
		})
		return first, l.fromLanes(secondType, seconds)
	case id == ir.SinCos:
		return l.mathCall("sin", t, a), l.mathCall("cos", t, a)
	}
	out := l.scratchSlot(16)
	if id == ir.Frexp {
		first = l.mathCall("frexp", t, a, out)
		return first, l.sextOrTrunc(l.load(ir.I32, out, 0, inSlot), secondType)
	}
	a = l.promoteHalf(a)
	first = l.mathCall("modf", l.typeOf(a), a, out)
	return l.convertFloat(first, t), l.convertFloat(l.load(l.typeOf(a), out, 0, inSlot), t)
}

func (l *Legalizer) copySign(magnitude, sign ir.Value) ir.Value {
	t := l.typeOf(magnitude)
	signOnly := l.binary(ir.And, l.bitsOf(sign), l.signBit(t.AsInt()))
	return l.bitcast(l.binary(ir.Or, l.bitsOf(l.unary(ir.FAbs, magnitude)), signOnly), t)
}

// minMax expands minnum, minimum or minimumnum, or their maximums. The three kinds differ in whether
// they propagate a NaN, and in whether -0 is below +0.
func (l *Legalizer) minMax(id ir.IntrinsicID, a, b ir.Value) ir.Value {
	if op := mathOp(id, ""); l.allowsMath(op, l.typeOf(a)) {
		return l.emitMath(op, l.typeOf(a), l.tempList(a, b))
	}
	better := ir.FOLT
	onTie := ir.Or // of the bits of -0 and +0
	if isMax := (id-ir.MinNum)%2 == 1; isMax {
		better = ir.FOGT
		onTie = ir.And
	}
	if l.isKnownNotNaN(b) {
		a, b = b, a
	}
	result := l.selectValue(l.compare(better, b, a), b, a)
	if id >= ir.Minimum {
		tie := l.bitcast(l.binary(onTie, l.bitsOf(a), l.bitsOf(b)), l.typeOf(a))
		result = l.selectValue(l.compare(ir.FOEQ, a, b), tie, result)
	}
	// So far the result is a if either operand is a NaN.
	if id == ir.Minimum || id == ir.Maximum {
		return l.selectValue(l.isNaN(b), b, result)
	}
	if l.isKnownNotNaN(a) {
		return result
	}
	return l.selectValue(l.isNaN(a), b, result)
}

// isKnownNotNaN reports whether v is a constant, or a splat of one, that is not a NaN.
func (l *Legalizer) isKnownNotNaN(v ir.Value) bool {
	t := l.typeOf(v).Element()
	if t != ir.F32 && t != ir.F64 {
		return false
	}
	bits, isKnown := l.constantValue(v)
	format := formatOf(t)
	infinity := ir.LowBits(format.exponentBits) << format.exponentShift
	return isKnown && bits&ir.LowBits(t.Bits()-1) <= infinity
}

// isFPClass expands llvm.is.fpclass of a scalar. It computes the number of a's class, and tests that bit of classes.
func (l *Legalizer) isFPClass(a ir.Value, classes uint64) ir.Value {
	// The classes are the two NaNs, then -infinity, -normal, -subnormal and -0, then their mirror images.
	const (
		signaling    = 0
		quiet        = 1
		positiveZero = 6
	)
	format := formatOf(l.typeOf(a))
	bits := l.bitsOf(a)
	t := l.typeOf(bits)
	magnitude := l.binary(ir.And, bits, l.signedMax(t))
	infinity := l.bitRange(t, format.quietBit()+1, t.Bits()-1)
	class := l.integer(ir.I32, positiveZero)
	leastSubnormal := l.integer(t, 1)
	leastNormal := l.bitRange(t, format.exponentShift, format.exponentShift+1)
	for _, least := range l.tempList(leastSubnormal, leastNormal, infinity) {
		class = l.binary(ir.Add, class, l.zextOrTrunc(l.compare(ir.UGE, magnitude, least), ir.I32))
	}
	class = l.selectValue(l.isNegative(bits), l.binary(ir.Sub, l.integer(ir.I32, 2*positiveZero-1), class), class)
	isQuiet := l.compare(ir.UGE, magnitude, l.bitRange(t, format.quietBit(), t.Bits()-1))
	nan := l.selectValue(isQuiet, l.integer(ir.I32, quiet), l.integer(ir.I32, signaling))
	class = l.selectValue(l.compare(ir.UGT, magnitude, infinity), nan, class)
	return l.zextOrTrunc(l.binary(ir.LShr, l.integer(ir.I32, classes), class), ir.I1)
}

// floatToIntSat converts a scalar, giving the nearest limit for what is out of range and 0 for NaN.
func (l *Legalizer) floatToIntSat(a ir.Value, to ir.Type, signed bool) ir.Value {
	a = l.promoteHalf(a)
	t := l.typeOf(a)
	lowest, highest := l.limits(to, signed)
	op := ir.FPToUI
	above := l.pow2Constant(t, to.Bits())
	floor := l.zero(t)
	if signed {
		op = ir.FPToSI
		above = l.pow2Constant(t, to.Bits()-1)
		floor = l.unary(ir.FNeg, above)
	}
	result := l.selectValue(l.compare(ir.FOGE, a, above), highest, l.convert(op, a, to))
	result = l.selectValue(l.compare(ir.FOLE, a, floor), lowest, result)
	return l.selectValue(l.isNaN(a), l.zero(to), result)
}
