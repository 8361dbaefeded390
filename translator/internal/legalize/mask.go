package legalize

import "example.com/sz/translator/internal/ir"

// newMask is the vector of i1 for one whose lanes are all ones or zero. It remembers those lanes
// as its WideMask, since they are usually wanted at that width again; the carrier's code is then dead.
func (l *Legalizer) newMask(lanes ir.Value) ir.Value {
	t := l.typeOf(lanes).With(ir.I1)
	mask := l.join(t, l.resizeMask(lanes, maskCarrier(t)))
	l.f.Insts[mask].SetWideMask(lanes)
	return mask
}

// nativeMask is the lanes of a mask, at the width that they were computed in.
func (l *Legalizer) nativeMask(mask ir.Value) ir.Value {
	if lanes := l.f.Insts[mask].WideMask(); lanes != 0 {
		return lanes
	}
	return l.parts(mask)[0]
}

func (l *Legalizer) maskAs(mask ir.Value, t ir.Type) ir.Value {
	if carried := l.parts(mask)[0]; l.typeOf(carried) == t {
		return carried
	}
	return l.resizeMask(l.nativeMask(mask), t)
}

func (l *Legalizer) resizeMask(lanes ir.Value, to ir.Type) ir.Value {
	for l.typeOf(lanes).Bits() < to.Bits() {
		lanes = l.doubleLanes(lanes, lanes)
	}
	return l.resize(lanes, to, false)
}

// maskLogic is the bitwise operation that op is on i1, or Nop.
func maskLogic(op ir.Op) ir.Op {
	switch op {
	case ir.Add, ir.Sub, ir.Xor:
		return ir.Xor
	case ir.Mul, ir.And, ir.UMin, ir.SMax:
		return ir.And
	case ir.Or, ir.UMax, ir.SMin:
		return ir.Or
	}
	return ir.Nop
}

// maskBits is a mask as an integer with a bit for each lane.
func (l *Legalizer) maskBits(mask ir.Value) ir.Value {
	lanes := l.nativeMask(mask)
	if !l.target.Allows(ir.SignBits, ir.I32, chunkType(l.typeOf(lanes))) {
		lanes = l.halveLanes(lanes)
	}
	t := ir.Int(l.typeOf(mask).Lanes())
	whole := l.zero(t)
	for i, chunk := range l.parts(lanes) {
		bits := l.resize(l.emit(ir.Inst{Op: ir.SignBits, Type: ir.I32, A: chunk}), t, false)
		whole = l.binary(ir.Or, whole, l.with(ir.Shl, bits, i*l.typeOf(chunk).Lanes()))
	}
	return whole
}

func (l *Legalizer) chooseLanes(mask, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	blend := func(mask, a, b ir.Value) ir.Value {
		return l.binary(ir.Xor, b, l.binary(ir.And, mask, l.binary(ir.Xor, a, b)))
	}
	switch op := l.extremumOf(mask, a, b); {
	case op != ir.Nop:
		return l.binary(op, a, b)
	case t.Element() == ir.I1:
		return blend(mask, a, b)
	case l.isChunked(t):
		return l.bitcast(blend(l.maskAs(mask, t.AsInt()), l.bitsOf(a), l.bitsOf(b)), t)
	}
	return l.lanewise(t, func(i int) ir.Value { return l.choose(l.lane(mask, i), l.lane(a, i), l.lane(b, i)) })
}

// extremumOf is the operation that a choice between a and b is, if the mask compares just those; or Nop.
func (l *Legalizer) extremumOf(mask, a, b ir.Value) (op ir.Op) {
	t, lanes := l.typeOf(a), l.nativeMask(mask)
	if !l.isChunked(t) || !l.target.Allows(ir.FLesser, chunkType(t), chunkType(t)) || l.typeOf(lanes) != t.AsInt() {
		return ir.Nop
	}
	for i, chunk := range l.parts(lanes) {
		test, x, y := &l.f.Insts[chunk], l.parts(a)[i], l.parts(b)[i]
		if test.Op != ir.FCmp {
			return ir.Nop
		}
		p := test.Pred()
		if l.areSame(test.A, y) && l.areSame(test.B, x) {
			p = p.Swapped()
		} else if !l.areSame(test.A, x) || !l.areSame(test.B, y) {
			return ir.Nop
		}
		switch {
		case p == ir.FOLT && op != ir.FGreater:
			op = ir.FLesser
		case p == ir.FOGT && op != ir.FLesser:
			op = ir.FGreater
		default:
			return ir.Nop
		}
	}
	return op
}

// areSame compares registers of one type. A constant that was split is a new value at each use.
func (l *Legalizer) areSame(a, b ir.Value) bool {
	x, y := &l.f.Insts[a], &l.f.Insts[b]
	return a == b || x.Op == y.Op && (x.Op == ir.Zero || x.Op == ir.Data && string(l.f.Image(x)) == string(l.f.Image(y)))
}

// reduceMask combines the lanes of a mask with And, Or or Xor.
func (l *Legalizer) reduceMask(op ir.Op, mask ir.Value) ir.Value {
	bits := l.maskBits(mask)
	switch op {
	case ir.And:
		return l.compare(ir.EQ, bits, l.ones(l.typeOf(bits)))
	case ir.Or:
		return l.isNonZero(bits)
	}
	return l.resize(l.unary(ir.PopCount, bits), ir.I1, false)
}
