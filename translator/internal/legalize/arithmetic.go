package legalize

import "example.com/sz/translator/internal/ir"

// binary lowers any binary operation, on any type.
func (l *Legalizer) binary(op ir.Op, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	switch {
	case l.target.Allows(op, t, t):
		return l.emitBinary(op, t, a, b)
	case t.IsVector():
		return l.vectorBinary(op, a, b)
	case t.IsFloat():
		return l.floatBinary(op, a, b)
	case (op == ir.URem || op == ir.SRem) && l.target.Allows(op-ir.URem+ir.UDiv, t, t):
		return l.binary(ir.Sub, a, l.binary(ir.Mul, l.binary(op-ir.URem+ir.UDiv, a, b), b))
	case op > ir.Xor:
		return l.expandBinary(op, a, b)
	case t == l.word:
		return l.wordBinary(op, a, b)
	case l.widerType(t) == t:
		return l.wideBinary(op, a, b)
	}
	// Promote the operands, and truncate the result.
	signed := op == ir.SDiv || op == ir.SRem
	a = l.widen(a, signed || op == ir.AShr)
	b = l.widen(b, signed)
	return l.zextOrTrunc(l.binary(op, a, b), t)
}

// widerType is the next type to try for an operation that an integer lacks: its promoted type, then i32, then the
// word. For whole words it is t.
func (l *Legalizer) widerType(t ir.Type) ir.Type {
	switch promoted := l.promotedType(t); {
	case promoted != t || t.Bits() >= l.wordBits:
		return promoted
	case t.Bits() < 32:
		return ir.I32
	}
	return l.word
}

// widen extends an integer to its widerType.
func (l *Legalizer) widen(a ir.Value, signed bool) ir.Value {
	if t := l.typeOf(a); l.promotedType(t) == t {
		return l.resize(a, l.widerType(t), signed)
	}
	return l.promote(a, signed)
}

// wordBinary expands a multiplication, division or remainder of words.
func (l *Legalizer) wordBinary(op ir.Op, a, b ir.Value) ir.Value {
	switch {
	case op == ir.Mul:
		return l.libcall(l.word, "__mul", modeOf(l.word), "3", a, b)
	case !isDivision(op):
		ir.FailInternal("the target has no %v of words", op)
	}
	return l.divisionLibcall(op, a, b)
}

// wordMulHigh is the high word of an unsigned product, from the four products of the operands' halves.
func (l *Legalizer) wordMulHigh(a, b ir.Value) ir.Value {
	half := l.wordBits / 2
	low := func(x ir.Value) ir.Value { return l.binary(ir.And, x, l.bitRange(l.word, 0, half)) }
	high := func(x ir.Value) ir.Value { return l.binaryImm(ir.LShr, x, half) }
	mulAdd := func(x, y, z ir.Value) ir.Value { return l.binary(ir.Add, l.binary(ir.Mul, x, y), z) }
	aLow, aHigh := low(a), high(a)
	bLow, bHigh := low(b), high(b)
	first := mulAdd(aHigh, bLow, high(l.binary(ir.Mul, aLow, bLow)))
	second := mulAdd(aLow, bHigh, low(first))
	return mulAdd(aHigh, bHigh, l.binary(ir.Add, high(first), high(second)))
}

// emitBinary emits a legal operation. It folds constants and identities, which expanded integers are full of.
func (l *Legalizer) emitBinary(op ir.Op, t ir.Type, a, b ir.Value) ir.Value {
	x, y := &l.f.Insts[a], &l.f.Insts[b]
	if (op == ir.Xor || op == ir.Add) && x.Op == ir.Zero {
		return b
	}
	if (op == ir.Xor || op == ir.Add) && y.Op == ir.Zero {
		return a
	}
	if x.Op == ir.Const && y.Op != ir.Const && isCommutative(op) {
		a, b = b, a
		x, y = y, x
	}
	if y.Op == ir.Const && t.IsInt() {
		switch bits := y.Bits(); {
		case bits == 0 && (op == ir.And || op == ir.Mul || op == ir.UMulHigh):
			return b
		case isRightIdentity(op, t, bits):
			return a
		case x.Op == ir.Const:
			if folded, ok := fold(op, x, bits); ok {
				return l.integer(t, folded)
			}
		}
	}
	return l.emit(ir.Inst{Op: op, Type: t, A: a, B: b})
}

func isCommutative(op ir.Op) bool {
	return op == ir.Add || op == ir.Mul || op >= ir.And && op <= ir.Xor
}

// isRightIdentity reports whether x op bits is x, for every x of type t.
func isRightIdentity(op ir.Op, t ir.Type, bits uint64) bool {
	switch op {
	case ir.Add, ir.Sub, ir.Shl, ir.LShr, ir.AShr, ir.Or, ir.Xor, ir.RotateLeft, ir.RotateRight:
		return bits == 0
	case ir.Mul:
		return bits == 1
	case ir.And:
		return bits == ir.LowBits(t.Bits())
	}
	return false
}

func fold(op ir.Op, a *ir.Inst, b uint64) (result uint64, ok bool) {
	switch op {
	case ir.Add:
		return a.Bits() + b, true
	case ir.Sub:
		return a.Bits() - b, true
	case ir.Mul:
		return a.Bits() * b, true
	case ir.And:
		return a.Bits() & b, true
	case ir.Or:
		return a.Bits() | b, true
	case ir.Xor:
		return a.Bits() ^ b, true
	case ir.Shl:
		return a.Bits() << b, true
	case ir.LShr:
		return a.Bits() >> b, true
	case ir.AShr:
		return uint64(a.Signed() >> b), true
	}
	return 0, false
}

// binaryImm applies an operation to a value and a small constant.
func (l *Legalizer) binaryImm(op ir.Op, a ir.Value, b int) ir.Value {
	return l.binary(op, a, l.integer(l.typeOf(a), uint64(b)))
}

func (l *Legalizer) not(a ir.Value) ir.Value    { return l.binary(ir.Xor, a, l.ones(l.typeOf(a))) }
func (l *Legalizer) negate(a ir.Value) ir.Value { return l.binary(ir.Sub, l.zero(l.typeOf(a)), a) }

func (l *Legalizer) isNegative(a ir.Value) ir.Value { return l.compare(ir.SLT, a, l.zero(l.typeOf(a))) }
func (l *Legalizer) isNonZero(a ir.Value) ir.Value  { return l.compare(ir.NE, a, l.zero(l.typeOf(a))) }

// signOf is all ones where a is negative.
func (l *Legalizer) signOf(a ir.Value) ir.Value { return l.binaryImm(ir.AShr, a, l.typeOf(a).Bits()-1) }

// negateIf negates a if sign is all ones, and keeps it if sign is zero.
func (l *Legalizer) negateIf(a, sign ir.Value) ir.Value {
	return l.binary(ir.Sub, l.binary(ir.Xor, a, sign), sign)
}

// unary lowers any unary operation, on any type.
func (l *Legalizer) unary(op ir.Op, a ir.Value) ir.Value {
	t := l.typeOf(a)
	switch {
	case l.target.Allows(op, t, t):
		return l.emit(ir.Inst{Op: op, Type: t, A: a})
	case op == ir.FNeg:
		return l.bitcast(l.binary(ir.Xor, l.bitsOf(a), l.signBit(t.AsInt())), t)
	case op == ir.FAbs:
		return l.bitcast(l.binary(ir.And, l.bitsOf(a), l.signedMax(t.AsInt())), t)
	case op == ir.Abs && (!l.isChunked(t) || !l.allowsOnChunks(op, t)):
		return l.negateIf(a, l.sextOrTrunc(l.isNegative(a), t))
	case l.isChunked(t) && l.allowsOnChunks(op, t):
		return l.mapParts(a, a, func(a, _ ir.Value) ir.Value { return l.unary(op, a) })
	case l.isChunked(t) && t.IsInt() && (t.Bits() <= 32 || op != ir.LeadingZeros && op != ir.TrailingZeros):
		// For the zeros of wider lanes, the scalar instructions are better.
		return l.vectorBitOperation(op, a)
	case t.IsVector():
		return l.scalarize(t, func(i int) ir.Value { return l.unary(op, l.lane(a, i)) })
	case op == ir.Sqrt:
		return l.mathCall("sqrt", t, a)
	}
	return l.bitOperation(op, a)
}

// compare lowers any comparison, on any type.
func (l *Legalizer) compare(p ir.Pred, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	switch op := compareOp(p); {
	case t.IsVector():
		return l.vectorCompare(p, a, b)
	case l.target.Allows(op, ir.I1, t):
		return l.emit(ir.MakeCompare(op, p, ir.I1, a, b))
	case t.IsFloat():
		return l.floatCompare(p, a, b)
	case l.widerType(t) == t:
		return l.wideCompare(p, a, b)
	}
	return l.compare(p, l.widen(a, p.IsSigned()), l.widen(b, p.IsSigned()))
}

func compareOp(p ir.Pred) ir.Op {
	if p <= ir.FTrue {
		return ir.FCmp
	}
	return ir.ICmp
}

// expandBinary expands an operation that comes after Xor into the basic ones, on scalars or whole vectors.
func (l *Legalizer) expandBinary(op ir.Op, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	switch op {
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		if op >= ir.UMin && l.isChunked(t) && l.allowsOnChunks(ir.USubSat, t) {
			if op == ir.UMin {
				return l.binary(ir.Sub, a, l.binary(ir.USubSat, a, b))
			}
			return l.binary(ir.Add, b, l.binary(ir.USubSat, a, b))
		}
		picksFirst := [...]ir.Pred{ir.SLT, ir.SGT, ir.ULT, ir.UGT}[op-ir.SMin]
		return l.selectValue(l.compare(picksFirst, a, b), a, b)
	case ir.UAddSat:
		sum, overflow := l.withOverflow(ir.UAddOverflow, a, b)
		return l.selectValue(overflow, l.ones(t), sum)
	case ir.USubSat:
		difference, overflow := l.withOverflow(ir.USubOverflow, a, b)
		return l.selectValue(overflow, l.zero(t), difference)
	case ir.SAddSat:
		sum, overflow := l.withOverflow(ir.SAddOverflow, a, b)
		return l.selectValue(overflow, l.signedLimit(a), sum)
	case ir.SSubSat:
		difference, overflow := l.withOverflow(ir.SSubOverflow, a, b)
		return l.selectValue(overflow, l.signedLimit(a), difference)
	case ir.RotateLeft, ir.RotateRight:
		return l.funnelShift(op == ir.RotateLeft, a, a, b)
	}
	// UMulHigh is what is left.
	if t == l.word {
		return l.wordMulHigh(a, b)
	}
	return l.highHalf(l.fullProduct(a, b, false))
}

// signedLimit is what a saturates to: the minimum if it is negative, and otherwise the maximum.
func (l *Legalizer) signedLimit(a ir.Value) ir.Value {
	t := l.typeOf(a)
	return l.selectValue(l.isNegative(a), l.signBit(t), l.signedMax(t))
}

func doubled(t ir.Type) ir.Type {
	if t.IsVector() {
		ir.FailInternal("doubling the lanes of %v", t)
	}
	return ir.Int(2 * t.Bits())
}

// fullProduct multiplies at twice the width.
func (l *Legalizer) fullProduct(a, b ir.Value, signed bool) ir.Value {
	t := doubled(l.typeOf(a))
	return l.binary(ir.Mul, l.resize(a, t, signed), l.resize(b, t, signed))
}

func (l *Legalizer) highHalf(a ir.Value) ir.Value {
	half := l.typeOf(a).Bits() / 2
	return l.zextOrTrunc(l.binaryImm(ir.LShr, a, half), ir.Int(half))
}

// funnelShift expands llvm.fshl or llvm.fshr: it shifts the concatenation of high and low, and keeps the high
// half after a left shift or the low half after a right one.
func (l *Legalizer) funnelShift(left bool, high, low, amount ir.Value) ir.Value {
	t := l.typeOf(high)
	width := t.Bits()
	rotate := ir.RotateRight
	if left {
		rotate = ir.RotateLeft
	}
	unshifted := func() ir.Value { return l.selectValue(l.boolean(left), high, low) }
	if width == 1 {
		return unshifted()
	}
	if high == low && l.target.Allows(rotate, t, t) {
		return l.binary(rotate, high, amount)
	}
	if opposite := ir.RotateLeft + ir.RotateRight - rotate; high == low && l.target.Allows(opposite, t, t) {
		return l.binary(opposite, high, l.binaryImm(ir.And, l.negate(amount), width-1))
	}
	if pair := rotate - ir.RotateLeft + ir.ShlPair; l.target.Allows(pair, t, t) && l.mixesHalves(high, low, amount) {
		return l.emit(ir.Inst{Op: pair, Type: t, A: high, B: low, C: amount})
	}
	if n, ok := l.constantValue(amount); ok {
		shift := int(n % uint64(width))
		if shift == 0 {
			return unshifted()
		}
		if !left {
			shift = width - shift
		}
		if high == low && l.isChunked(t) && l.rotatesByShuffle(shift) {
			return l.permuteLaneBytes(high, func(i int) int { return (i - shift/8) & (width/8 - 1) })
		}
		return l.binary(ir.Or, l.binaryImm(ir.Shl, high, shift), l.binaryImm(ir.LShr, low, width-shift))
	}
	if ir.IsPow2(width) {
		amount = l.binaryImm(ir.And, amount, width-1)
	} else {
		amount = l.binaryImm(ir.URem, amount, width)
	}
	// Shifting the other half in two steps keeps both amounts below the width.
	rest := l.binary(ir.Sub, l.integer(t, uint64(width-1)), amount)
	if left {
		high = l.binary(ir.Shl, high, amount)
		low = l.binary(ir.LShr, l.binaryImm(ir.LShr, low, 1), rest)
	} else {
		high = l.binary(ir.Shl, l.binaryImm(ir.Shl, high, 1), rest)
		low = l.binary(ir.LShr, low, amount)
	}
	return l.binary(ir.Or, high, low)
}

// mixesHalves reports whether a funnel shift is more than a plain shift of one half.
func (l *Legalizer) mixesHalves(high, low, amount ir.Value) bool {
	n, isConstant := l.constantValue(amount)
	if !isConstant {
		return true
	}
	return n%uint64(l.typeOf(high).Bits()) != 0 && l.f.Insts[high].Op != ir.Const && l.f.Insts[low].Op != ir.Const
}

// rotatesByShuffle reports whether a shuffle is the quickest way to rotate lanes by so many bits.
func (l *Legalizer) rotatesByShuffle(shift int) bool {
	kind := l.target.ByteShuffles
	return kind == AnyOrder && shift%8 == 0 || kind == OnlyInterleaved && shift%16 == 0
}

func (l *Legalizer) boolean(value bool) ir.Value {
	if value {
		return l.ones(ir.I1)
	}
	return l.zero(ir.I1)
}
