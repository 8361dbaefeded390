package legalize

import "example.com/sz/translator/internal/ir"

// withOverflow expands an intrinsic such as llvm.uadd.with.overflow.
func (l *Legalizer) withOverflow(id ir.IntrinsicID, a, b ir.Value) (result, overflow ir.Value) {
	t := l.typeOf(a)
	if op, test := signedOverflowOps(id); l.target.Allows(test, ir.I1, t) {
		return l.binary(op, a, b), l.emit(ir.Inst{Op: test, Type: ir.I1, A: a, B: b})
	}
	switch id {
	case ir.UAddOverflow:
		result = l.binary(ir.Add, a, b)
		return result, l.compare(ir.ULT, result, a)
	case ir.USubOverflow:
		return l.binary(ir.Sub, a, b), l.compare(ir.ULT, a, b)
	case ir.SAddOverflow:
		// The sum's sign differs from those of both operands.
		result = l.binary(ir.Add, a, b)
		return result, l.isNegative(l.binary(ir.And, l.binary(ir.Xor, result, a), l.binary(ir.Xor, result, b)))
	case ir.SSubOverflow:
		// The operands' signs differ, and the difference does not have that of a.
		result = l.binary(ir.Sub, a, b)
		return result, l.isNegative(l.binary(ir.And, l.binary(ir.Xor, result, a), l.binary(ir.Xor, a, b)))
	}
	if t.IsVector() {
		overflows := l.tempValues(t.Lanes())
		result = l.scalarize(t, func(i int) (lane ir.Value) {
			lane, overflows[i] = l.withOverflow(id, l.lane(a, i), l.lane(b, i))
			return lane
		})
		return result, l.fromLanes(t.With(ir.I1), overflows)
	}
	// A product overflows if it does not survive truncation.
	signed := id == ir.SMulOverflow
	product := l.fullProduct(a, b, signed)
	result = l.zextOrTrunc(product, t)
	return result, l.compare(ir.NE, product, l.resize(result, l.typeOf(product), signed))
}

// signedOverflowOps returns the operation of a signed intrinsic and the test for its overflow, or else Nop.
func signedOverflowOps(id ir.IntrinsicID) (op, test ir.Op) {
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

// fixedPoint multiplies or divides scalars that have scale bits after the point. Like llc, it
// rounds down.
func (l *Legalizer) fixedPoint(id ir.IntrinsicID, a, b ir.Value, scale int) ir.Value {
	t := l.typeOf(a)
	// The eight intrinsics are numbered by these three bits.
	variant := id - ir.UMulFix
	signed := variant&1 != 0
	saturating := variant&2 != 0
	dividing := variant&4 != 0
	// Two more bits let signed operations serve unsigned values too.
	wide := ir.Int(2*t.Bits() + 2)
	a, b = l.resize(a, wide, signed), l.resize(b, wide, signed)
	var exact ir.Value
	if dividing {
		a = l.binaryImm(ir.Shl, a, scale)
		inexact := l.isNonZero(l.binary(ir.SRem, a, b))
		roundedUp := l.binary(ir.And, inexact, l.isNegative(l.binary(ir.Xor, a, b)))
		exact = l.binary(ir.Sub, l.binary(ir.SDiv, a, b), l.zextOrTrunc(roundedUp, wide))
	} else {
		exact = l.binaryImm(ir.AShr, l.binary(ir.Mul, a, b), scale)
	}
	if saturating {
		lowest, highest := l.limits(t, signed)
		exact = l.binary(ir.SMax, exact, l.resize(lowest, wide, signed))
		exact = l.binary(ir.SMin, exact, l.resize(highest, wide, signed))
	}
	return l.zextOrTrunc(exact, t)
}

func (l *Legalizer) limits(t ir.Type, signed bool) (lowest, highest ir.Value) {
	if signed {
		return l.signBit(t), l.signedMax(t)
	}
	return l.zero(t), l.ones(t)
}

// saturatingShift shifts left. It overflowed if shifting back does not give a.
func (l *Legalizer) saturatingShift(a, amount ir.Value, signed bool) ir.Value {
	shifted := l.binary(ir.Shl, a, amount)
	limit := l.ones(l.typeOf(a))
	if signed {
		limit = l.signedLimit(a)
	}
	back := l.binary(rightShift(signed), shifted, amount)
	return l.selectValue(l.compare(ir.EQ, back, a), shifted, limit)
}
