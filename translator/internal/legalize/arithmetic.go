package legalize

import "example.com/sz/translator/internal/ir"

// binary is any binary operation, on any type.
func (l *Legalizer) binary(op ir.Op, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	switch {
	case l.target.Allows(op, t, t):
		return l.emitBinary(op, t, a, b)
	case t.IsVector():
		return l.vectorBinary(op, a, b)
	case t.IsFloat():
		return l.floatBinary(op, a, b)
	case op > ir.Xor:
		return l.expandBinary(op, a, b)
	case l.padded(t) == t:
		return l.wideBinary(op, a, b)
	}
	signed := op == ir.SDiv || op == ir.SRem
	return l.resize(l.binary(op, l.pad(a, signed || op == ir.AShr), l.pad(b, signed)), t, false)
}

// emitBinary leaves out the operations with constants that splitting wide values is full of.
func (l *Legalizer) emitBinary(op ir.Op, t ir.Type, a, b ir.Value) ir.Value {
	x, y := &l.f.Insts[a], &l.f.Insts[b]
	if op == ir.Xor && x.Op == ir.Zero {
		return b
	} else if op == ir.Xor && y.Op == ir.Zero {
		return a
	}
	if x.Op == ir.Const && y.Op != ir.Const && (op == ir.Add || op == ir.Mul || op >= ir.And && op <= ir.Xor) {
		a, b, x, y = b, a, y, x
	}
	if y.Op == ir.Const && t.IsInt() {
		switch bits := y.Bits(); {
		case bits == 0 && (op == ir.And || op == ir.Mul || op == ir.UMulHigh):
			return b
		case bits == 0 && (op == ir.Add || op == ir.Sub || op >= ir.Shl && op <= ir.Xor || op == ir.RotateLeft || op == ir.RotateRight),
			bits == 1 && op == ir.Mul,
			bits == ir.LowBits(t.Bits()) && op == ir.And:
			return a
		case x.Op == ir.Const:
			if folded, ok := fold(op, x, bits); ok {
				return l.integer(t, folded)
			}
		}
	}
	return l.emit(ir.Inst{Op: op, Type: t, A: a, B: b})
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

// with applies an operation to a value and a small constant.
func (l *Legalizer) with(op ir.Op, a ir.Value, b int) ir.Value {
	return l.binary(op, a, l.integer(l.typeOf(a), uint64(b)))
}

func (l *Legalizer) not(a ir.Value) ir.Value    { return l.binary(ir.Xor, a, l.ones(l.typeOf(a))) }
func (l *Legalizer) negate(a ir.Value) ir.Value { return l.binary(ir.Sub, l.zero(l.typeOf(a)), a) }

func (l *Legalizer) isNegative(a ir.Value) ir.Value { return l.compare(ir.SLT, a, l.zero(l.typeOf(a))) }
func (l *Legalizer) isNonZero(a ir.Value) ir.Value  { return l.compare(ir.NE, a, l.zero(l.typeOf(a))) }

// signOf is all ones where a is negative.
func (l *Legalizer) signOf(a ir.Value) ir.Value { return l.with(ir.AShr, a, l.typeOf(a).Bits()-1) }

// negateWhere negates a where sign is all ones, and keeps it where sign is zero.
func (l *Legalizer) negateWhere(a, sign ir.Value) ir.Value {
	return l.binary(ir.Sub, l.binary(ir.Xor, a, sign), sign)
}

// unary is any unary operation, on any type.
func (l *Legalizer) unary(op ir.Op, a ir.Value) ir.Value {
	t := l.typeOf(a)
	switch {
	case l.target.Allows(op, t, t):
		return l.emit(ir.Inst{Op: op, Type: t, A: a})
	case op == ir.FNeg:
		return l.bitcast(l.binary(ir.Xor, l.bitsOf(a), l.signBit(t.AsInt())), t)
	case op == ir.FAbs:
		return l.bitcast(l.binary(ir.And, l.bitsOf(a), l.signedMax(t.AsInt())), t)
	case op == ir.Abs:
		return l.negateWhere(a, l.resize(l.isNegative(a), t, true))
	case l.isChunked(t) && l.target.Allows(op, chunkType(t), chunkType(t)):
		return l.pairwise(a, a, func(a, _ ir.Value) ir.Value { return l.unary(op, a) })
	case l.isChunked(t) && t.IsInt() && (t.Bits() <= 32 || op != ir.LeadingZeros && op != ir.TrailingZeros):
		// The zeros of wider lanes are left to the scalar instructions.
		return l.vectorBitOperation(op, a)
	case t.IsVector():
		return l.lanewise(t, func(i int) ir.Value { return l.unary(op, l.lane(a, i)) })
	case op == ir.Sqrt:
		return l.mathCall("sqrt", t, a)
	}
	return l.bitOperation(op, a)
}

// compare is any comparison, on any type.
func (l *Legalizer) compare(p ir.Pred, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	switch op := compareOp(p); {
	case t.IsVector():
		return l.vectorCompare(p, a, b)
	case l.target.Allows(op, ir.I1, t):
		return l.emit(ir.MakeCompare(op, p, ir.I1, a, b))
	case t.IsFloat():
		return l.floatCompare(p, a, b)
	case l.padded(t) == t:
		return l.wideCompare(p, a, b)
	}
	return l.compare(p, l.pad(a, p.IsSigned()), l.pad(b, p.IsSigned()))
}

func compareOp(p ir.Pred) ir.Op {
	if p <= ir.FTrue {
		return ir.FCmp
	}
	return ir.ICmp
}

// expandBinary builds an operation from the basic ones, on scalars or whole vectors.
func (l *Legalizer) expandBinary(op ir.Op, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	switch op {
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		if op >= ir.UMin && l.isChunked(t) && l.target.Allows(ir.USubSat, chunkType(t), chunkType(t)) {
			if op == ir.UMin {
				return l.binary(ir.Sub, a, l.binary(ir.USubSat, a, b))
			}
			return l.binary(ir.Add, b, l.binary(ir.USubSat, a, b))
		}
		picksFirst := [...]ir.Pred{ir.SLT, ir.SGT, ir.ULT, ir.UGT}[op-ir.SMin]
		return l.choose(l.compare(picksFirst, a, b), a, b)
	case ir.UAddSat:
		sum, overflow := l.checked(ir.UAddOverflow, a, b)
		return l.choose(overflow, l.ones(t), sum)
	case ir.USubSat:
		difference, overflow := l.checked(ir.USubOverflow, a, b)
		return l.choose(overflow, l.zero(t), difference)
	case ir.SAddSat:
		sum, overflow := l.checked(ir.SAddOverflow, a, b)
		return l.choose(overflow, l.signedLimit(a), sum)
	case ir.SSubSat:
		difference, overflow := l.checked(ir.SSubOverflow, a, b)
		return l.choose(overflow, l.signedLimit(a), difference)
	case ir.RotateLeft, ir.RotateRight:
		return l.funnel(op == ir.RotateLeft, a, a, b)
	}
	return l.highHalf(l.fullProduct(a, b, false))
}

// signedLimit is the extreme value on a's side of zero.
func (l *Legalizer) signedLimit(a ir.Value) ir.Value {
	t := l.typeOf(a)
	return l.choose(l.isNegative(a), l.signBit(t), l.signedMax(t))
}

func doubled(t ir.Type) ir.Type {
	if t.IsVector() {
		ir.FailInternal("doubling the lanes of %v", t)
	}
	return ir.Int(2 * t.Bits())
}

func (l *Legalizer) fullProduct(a, b ir.Value, signed bool) ir.Value {
	t := doubled(l.typeOf(a))
	return l.binary(ir.Mul, l.resize(a, t, signed), l.resize(b, t, signed))
}

func (l *Legalizer) highHalf(a ir.Value) ir.Value {
	half := l.typeOf(a).Bits() / 2
	return l.resize(l.with(ir.LShr, a, half), ir.Int(half), false)
}

// checked is an operation's wrapped result, and whether it overflowed.
func (l *Legalizer) checked(id ir.IntrinsicID, a, b ir.Value) (result, overflow ir.Value) {
	t := l.typeOf(a)
	if op, test := signedCheck(id); l.target.Allows(test, ir.I1, t) {
		return l.binary(op, a, b), l.emit(ir.Inst{Op: test, Type: ir.I1, A: a, B: b})
	}
	switch id {
	case ir.UAddOverflow:
		result = l.binary(ir.Add, a, b)
		return result, l.compare(ir.ULT, result, a)
	case ir.USubOverflow:
		return l.binary(ir.Sub, a, b), l.compare(ir.ULT, a, b)
	case ir.SAddOverflow:
		result = l.binary(ir.Add, a, b)
		return result, l.isNegative(l.binary(ir.And, l.binary(ir.Xor, result, a), l.binary(ir.Xor, result, b)))
	case ir.SSubOverflow:
		result = l.binary(ir.Sub, a, b)
		return result, l.isNegative(l.binary(ir.And, l.binary(ir.Xor, result, a), l.binary(ir.Xor, a, b)))
	}
	if t.IsVector() {
		overflows := l.temp(t.Lanes())
		result = l.lanewise(t, func(i int) (lane ir.Value) {
			lane, overflows[i] = l.checked(id, l.lane(a, i), l.lane(b, i))
			return lane
		})
		return result, l.fromLanes(t.With(ir.I1), overflows)
	}
	signed := id == ir.SMulOverflow
	product := l.fullProduct(a, b, signed)
	result = l.resize(product, t, false)
	return result, l.compare(ir.NE, product, l.resize(result, l.typeOf(product), signed))
}

// signedCheck gives the two halves of a check for signed overflow, and Nop for any other.
func signedCheck(id ir.IntrinsicID) (op, test ir.Op) {
	switch id {
	case ir.SAddOverflow:
		return ir.Add, ir.AddOverflows
	case ir.SSubOverflow:
		return ir.Sub, ir.SubOverflows
	case ir.SMulOverflow:
		return ir.Mul, ir.MulOverflows
	}
	return ir.Nop, ir.Nop
}

// funnel shifts the concatenation of high and low, and keeps the half that it moves towards.
func (l *Legalizer) funnel(left bool, high, low, amount ir.Value) ir.Value {
	t := l.typeOf(high)
	width := t.Bits()
	rotate := ir.RotateRight
	if left {
		rotate = ir.RotateLeft
	}
	if width == 1 {
		return l.choose(l.truth(left), high, low)
	}
	if high == low && l.target.Allows(rotate, t, t) {
		return l.binary(rotate, high, amount)
	}
	if n, ok := l.known(amount); ok {
		shift := int(n % uint64(width))
		if shift == 0 {
			return l.choose(l.truth(left), high, low)
		}
		if !left {
			shift = width - shift
		}
		return l.binary(ir.Or, l.with(ir.Shl, high, shift), l.with(ir.LShr, low, width-shift))
	}
	if ir.IsPow2(width) {
		amount = l.with(ir.And, amount, width-1)
	} else {
		amount = l.with(ir.URem, amount, width)
	}
	// Shifting the other half in two steps keeps both amounts below the width.
	rest := l.binary(ir.Sub, l.integer(t, uint64(width-1)), amount)
	if left {
		return l.binary(ir.Or, l.binary(ir.Shl, high, amount), l.binary(ir.LShr, l.with(ir.LShr, low, 1), rest))
	}
	return l.binary(ir.Or, l.binary(ir.Shl, l.with(ir.Shl, high, 1), rest), l.binary(ir.LShr, low, amount))
}

func (l *Legalizer) truth(value bool) ir.Value {
	if value {
		return l.ones(ir.I1)
	}
	return l.zero(ir.I1)
}
