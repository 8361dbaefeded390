package legalize

import "example.com/sz/translator/internal/ir"

// vectorBinary works on whole registers where it can, and otherwise scalarizes.
func (l *Legalizer) vectorBinary(op ir.Op, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	if l.formOf(t) == asMask {
		if logic := maskLogic(op); logic != ir.Nop {
			x := l.wideMask(a)
			return l.newMask(l.binary(logic, x, l.maskAs(b, l.typeOf(x))))
		}
	} else if l.isChunked(t) {
		switch register := l.chunkType(t); {
		case l.target.Allows(op, register, register):
			return l.mapParts(a, b, func(a, b ir.Value) ir.Value { return l.binary(op, a, b) })
		case op >= ir.Shl && op <= ir.AShr:
			shifted := l.vectorShift(op, a, b)
			if shifted != 0 {
				return shifted
			}
		case op == ir.Mul && t.Bits() == 8:
			return l.mapParts(a, b, l.multiplyBytes)
		case op >= ir.SMin && op <= ir.SSubSat && l.target.Allows(ir.ICmp, register, register):
			return l.expandBinary(op, a, b)
		}
	}
	return l.scalarize(t, func(i int) ir.Value {
		if isDivision(op) {
			return l.divide(op, l.lane(a, i), l.lane(b, i), false)
		}
		return l.binary(op, l.lane(a, i), l.lane(b, i))
	})
}

// multiplyBytes multiplies the even and the odd bytes of two registers apart, in lanes of i16.
func (l *Legalizer) multiplyBytes(a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	x, y := l.withLanesOf(a, ir.I16), l.withLanesOf(b, ir.I16)
	even := l.binaryImm(ir.And, l.binary(ir.Mul, x, y), 0x00ff)
	odd := l.binary(ir.Mul, l.binaryImm(ir.And, x, 0xff00), l.binaryImm(ir.LShr, y, 8))
	return l.bitcast(l.binary(ir.Or, even, odd), t)
}

// withLanesOf casts a vector to one of the same size with other lanes.
func (l *Legalizer) withLanesOf(vector ir.Value, element ir.Type) ir.Value {
	return l.bitcast(vector, ir.Vector(l.typeOf(vector).TotalBits()/element.Bits(), element))
}

func (l *Legalizer) vectorCompare(p ir.Pred, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	op := compareOp(p)
	if !l.isChunked(t) || !l.target.Allows(op, l.chunkType(t).AsInt(), l.chunkType(t)) {
		return l.scalarize(t.With(ir.I1), func(i int) ir.Value { return l.compare(p, l.lane(a, i), l.lane(b, i)) })
	}
	as, bs := l.parts(a), l.parts(b)
	return l.newMask(l.buildParts(t.AsInt(), func(i int, register ir.Type) ir.Value {
		return l.emit(ir.MakeCompare(op, p, register, as[i], bs[i]))
	}))
}

// reduce combines the lanes of a vector in any order. It combines halves for as long as it can, so that
// whole registers do the work.
func (l *Legalizer) reduce(vector ir.Value, combine func(a, b ir.Value) ir.Value) ir.Value {
	// The last step is cheaper on scalars, but for narrow integers.
	fewest := 2
	if t := l.typeOf(vector); t.IsInt() && t.Bits() <= 32 {
		fewest = 1
	}
	for t := l.typeOf(vector); l.isChunked(t) && t.Lanes()%2 == 0 && t.Lanes() > fewest; t = l.typeOf(vector) {
		half := t.Lanes() / 2
		vector = combine(l.subvector(vector, 0, half), l.subvector(vector, half, half))
	}
	return l.reduceInOrder(l.lane(vector, 0), vector, 1, combine)
}

// reduceInOrder combines total with each lane in turn, starting at first.
func (l *Legalizer) reduceInOrder(total, vector ir.Value, first int, combine func(a, b ir.Value) ir.Value) ir.Value {
	for i := first; i < l.typeOf(vector).Lanes(); i++ {
		total = combine(total, l.lane(vector, i))
	}
	return total
}
