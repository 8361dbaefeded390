package legalize

import "example.com/sz/translator/internal/ir"

// vectorShift shifts whole registers where that beats scalarizing, and otherwise returns zero.
func (l *Legalizer) vectorShift(op ir.Op, a, amounts ir.Value) ir.Value {
	t := l.typeOf(a)
	// Bytes can be shifted in pairs.
	register := l.chunkType(ir.Int(max(t.Bits(), 16)))
	if !l.target.Allows(ir.ShlAll, register, register) || !l.target.Allows(ir.LShrAll, register, register) {
		return 0
	}
	if n, ok := l.constantValue(amounts); ok {
		return l.shiftAll(op, a, l.integer(ir.I32, n))
	}
	const manyLanes = 8
	each := ir.ShlEach + op - ir.Shl
	switch {
	case l.isSplat(amounts):
		return l.shiftAll(op, a, l.zextOrTrunc(l.lane(amounts, 0), ir.I32))
	case op == ir.Shl && l.isData(amounts) && (t.Bits() <= 16 || t.Bits() == 32 && !l.hasWideVectors):
		// Each lane is multiplied by its own power of two.
		return l.binary(ir.Mul, a, l.constantVector(t, func(i int) uint64 {
			n := l.chunkType(t).Lanes()
			chunk := &l.f.Insts[l.parts(amounts)[i/n]]
			return 1 << readElement(l.f.Image(chunk), i%n, t.Bits()/8)
		}))
	case l.allowsOnChunks(each, t):
		return l.binary(each, a, amounts)
	case op == ir.AShr && l.allowsOnChunks(ir.LShrEach, t):
		return l.negateIf(l.binary(ir.LShrEach, a, amounts), l.binary(ir.LShrEach, l.signBit(t), amounts))
	case min(t.Lanes(), l.chunkType(t).Lanes()) >= manyLanes:
		// A barrel shifter: each bit of the amounts selects whether to shift by that much.
		for by := 1; by < t.Bits(); by *= 2 {
			isClear := l.compare(ir.EQ, l.binaryImm(ir.And, amounts, by), l.zero(t))
			a = l.selectValue(isClear, a, l.binaryImm(op, a, by))
		}
		return a
	}
	return 0
}

// shiftAll shifts every lane by the same i32.
func (l *Legalizer) shiftAll(op ir.Op, a, count ir.Value) ir.Value {
	t := l.typeOf(a)
	all := ir.ShlAll + op - ir.Shl
	register := l.chunkType(t)
	n, isKnown := l.constantValue(count)
	switch {
	case l.target.Allows(all, register, register):
		return l.mapParts(a, a, func(a, _ ir.Value) ir.Value {
			return l.emit(ir.Inst{Op: all, Type: register, A: a, B: count})
		})
	case op == ir.AShr:
		// Shift logically. With sign as the shifted sign bit, (x ^ sign) - sign then extends it.
		sign := l.integer(t, uint64(1)<<(t.Bits()-1)>>n)
		if !isKnown {
			sign = l.shiftAll(ir.LShr, l.signBit(t), count)
		}
		return l.binary(ir.Sub, l.binary(ir.Xor, l.shiftAll(ir.LShr, a, count), sign), sign)
	case !isKnown:
		return l.zextOrTrunc(l.shiftAll(op, l.zextOrTrunc(a, t.With(ir.I16)), count), t)
	}
	// Shift bytes as i16, and mask off the bits that came from their neighbours.
	kept := uint64(0xff) >> n
	if op == ir.Shl {
		kept = 0xff << n
	}
	return l.mapParts(a, a, func(a, _ ir.Value) ir.Value {
		shifted := l.bitcast(l.shiftAll(op, l.withLanesOf(a, ir.I16), count), register)
		return l.binary(ir.And, shifted, l.integer(register, kept))
	})
}

// isData reports whether every register of a vector is an ir.Data constant.
func (l *Legalizer) isData(vector ir.Value) bool {
	for _, chunk := range l.parts(vector) {
		if l.f.Insts[chunk].Op != ir.Data {
			return false
		}
	}
	return true
}

// isSplat reports whether every register of a vector is a shuffle that repeats the same lane.
func (l *Legalizer) isSplat(vector ir.Value) bool {
	chunks := l.parts(vector)
	first := &l.f.Insts[chunks[0]]
	for _, chunk := range chunks {
		in := &l.f.Insts[chunk]
		if in.Op != ir.Shuffle || in.A != first.A || l.f.Mask(in)[0] != 0 {
			return false
		}
		for _, pick := range l.f.Mask(in) {
			if pick != 0 && pick != ir.UndefinedLane {
				return false
			}
		}
	}
	return true
}
