package legalize

import (
	"bytes"

	"example.com/sz/translator/internal/ir"
)

// This file lowers masks, which are vectors of i1, for a target that has vector registers.
//
// The target has no registers for them: its comparisons give lanes as wide as their operands, all ones or zero.
// So a mask is promoted to such a vector. Its one part has a type that depends only on the number of lanes
// (promotedMaskType), since both sides of a phi must agree.
//
// Most masks are used at the width that they were computed in, though, and converting there and back is a waste.
// So a mask also remembers its original lanes, as its WideMask:
//
//	m = icmp slt <8 x i32> a, b     the part is <8 x i16>, and the WideMask is <8 x i32>
//	select m, <8 x i32> x, y        uses the WideMask; the code for the part is dead

// newMask makes a mask from a vector whose lanes are all ones or zero.
func (l *Legalizer) newMask(lanes ir.Value) ir.Value {
	t := l.typeOf(lanes).With(ir.I1)
	mask := l.fromParts(t, l.resizeMask(lanes, promotedMaskType(t)))
	l.f.Insts[mask].SetWideMask(lanes)
	return mask
}

// wideMask is the lanes of a mask, at the width that they were computed in.
func (l *Legalizer) wideMask(mask ir.Value) ir.Value {
	if lanes := l.f.Insts[mask].WideMask(); lanes != 0 {
		return lanes
	}
	return l.parts(mask)[0]
}

// maskAs is the lanes of a mask, as a vector of type t.
func (l *Legalizer) maskAs(mask ir.Value, t ir.Type) ir.Value {
	promoted := l.parts(mask)[0]
	if l.typeOf(promoted) == t {
		return promoted
	}
	if lanes, isSplat := l.constantValue(promoted); isSplat {
		return l.integer(t, -(lanes & 1))
	}
	return l.resizeMask(l.wideMask(mask), t)
}

// resizeMask changes the width of lanes that are all ones or zero. Interleaving them with themselves extends them.
func (l *Legalizer) resizeMask(lanes ir.Value, to ir.Type) ir.Value {
	if l.typeOf(lanes).Bits() < to.Bits() && isWide(l.chunkType(to)) {
		return l.widenChunks(ir.SExt, lanes, to)
	}
	for l.typeOf(lanes).Bits() < to.Bits() {
		lanes = l.doubleLanes(lanes, lanes)
	}
	for l.typeOf(lanes).Bits() > to.Bits() {
		lanes = l.halveMask(lanes)
	}
	return lanes
}

// halveMask is halveLanes for lanes that are all ones or zero, which a saturating pack leaves as they are.
func (l *Legalizer) halveMask(lanes ir.Value) ir.Value {
	from := l.typeOf(lanes)
	to := from.With(ir.Int(from.Bits() / 2))
	if !l.allowsConversion(ir.NarrowToSigned, to, from) {
		return l.halveLanes(lanes)
	}
	chunks := l.parts(lanes)
	if !isWide(l.chunkType(to)) {
		chunks = l.narrowRegisters(lanes)
	}
	return l.buildParts(to, func(i int, register ir.Type) ir.Value {
		second := chunks[min(2*i+1, len(chunks)-1)]
		return l.emit(ir.Inst{Op: ir.NarrowToSigned, Type: register, A: chunks[2*i], B: second})
	})
}

// maskLogic is the bitwise operation that equals op on i1, or Nop.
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
	lanes := l.wideMask(mask)
	hasSignBits := l.target.Allows(ir.SignBits, ir.I32, ir.V16I8)
	register := l.chunkType(l.typeOf(lanes))
	if !l.target.Allows(ir.SignBits, ir.I32, register) && (hasSignBits || register.Bits() > l.wordBits) {
		lanes = l.halveMask(lanes)
	}
	t := ir.Int(l.typeOf(mask).Lanes())
	if l.target.Registers.Has(l.typeOf(lanes)) && !l.target.Registers.Has(t) {
		// The register has no spare lanes, so there are no bits to clear.
		return l.fromParts(t, l.zextOrTrunc(l.signBits(lanes), l.promotedType(t)))
	}
	whole := l.zero(t)
	for i, chunk := range l.parts(lanes) {
		bits := l.zextOrTrunc(l.signBits(chunk), t)
		whole = l.binary(ir.Or, whole, l.binaryImm(ir.Shl, bits, i*l.typeOf(chunk).Lanes()))
	}
	return whole
}

// signBits is a bit for each lane of a register, whose lanes are all ones or zero.
func (l *Legalizer) signBits(lanes ir.Value) ir.Value {
	t := l.typeOf(lanes)
	if l.target.Allows(ir.SignBits, ir.I32, t) {
		return l.emit(ir.Inst{Op: ir.SignBits, Type: ir.I32, A: lanes})
	}
	// In each word, a multiplication moves the lowest bits of all n lanes side by side. No two of its terms meet.
	n := l.wordBits / t.Bits()
	var lowest, factor uint64
	for i := range n {
		lowest |= 1 << (i * t.Bits())
		factor |= 1 << (i * (t.Bits() - 1))
	}
	words := l.bitcast(lanes, l.wordVector())
	whole := l.zero(l.word)
	for i := range l.wordVector().Lanes() {
		product := l.mulImm(l.binary(ir.And, l.lane(words, i), l.integer(l.word, lowest)), factor)
		bits := l.binaryImm(ir.And, l.binaryImm(ir.LShr, product, (n-1)*(t.Bits()-1)), 1<<n-1)
		whole = l.binary(ir.Or, whole, l.binaryImm(ir.Shl, bits, i*n))
	}
	return whole
}

// selectLanes lowers a select whose condition is a mask.
func (l *Legalizer) selectLanes(mask, a, b ir.Value) ir.Value {
	t := l.typeOf(a)
	switch op := l.matchMinMax(mask, a, b); {
	case op != ir.Nop:
		return l.binary(op, a, b)
	case t.Element() == ir.I1:
		return l.blend(mask, a, b)
	case l.isChunked(t) && l.target.Allows(ir.Select, l.chunkType(t), l.chunkType(t).AsInt()):
		masks := l.parts(l.maskAs(mask, t.AsInt()))
		as, bs := l.parts(a), l.parts(b)
		return l.buildParts(t, func(i int, register ir.Type) ir.Value {
			return l.emit(ir.Inst{Op: ir.Select, Type: register, A: masks[i], B: as[i], C: bs[i]})
		})
	case l.isChunked(t):
		return l.bitcast(l.blend(l.maskAs(mask, t.AsInt()), l.bitsOf(a), l.bitsOf(b)), t)
	}
	return l.scalarize(t, func(i int) ir.Value {
		return l.selectValue(l.lane(mask, i), l.lane(a, i), l.lane(b, i))
	})
}

// matchMinMax recognizes a select between the floats a and b on a < b or a > b. It returns FLesser, FGreater or Nop.
func (l *Legalizer) matchMinMax(mask, a, b ir.Value) (op ir.Op) {
	t := l.typeOf(a)
	lanes := l.wideMask(mask)
	if !l.isChunked(t) || !l.allowsOnChunks(ir.FLesser, t) || l.typeOf(lanes) != t.AsInt() {
		return ir.Nop
	}
	for i, chunk := range l.parts(lanes) {
		test := &l.f.Insts[chunk]
		x, y := l.parts(a)[i], l.parts(b)[i]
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

// areSame reports whether two registers of one type are known to be equal. Each use of a split constant
// makes new values, so those are compared by their contents.
func (l *Legalizer) areSame(a, b ir.Value) bool {
	x, y := &l.f.Insts[a], &l.f.Insts[b]
	if x.Op == ir.Data && y.Op == ir.Data {
		return bytes.Equal(l.f.Image(x), l.f.Image(y))
	}
	return a == b || x.Op == ir.Zero && y.Op == ir.Zero
}

// reduceMask combines the lanes of a mask with And, Or or Xor.
func (l *Legalizer) reduceMask(op ir.Op, mask ir.Value) ir.Value {
	bits := l.toInteger(mask)
	switch op {
	case ir.And:
		return l.compare(ir.EQ, bits, l.ones(l.typeOf(bits)))
	case ir.Or:
		return l.isNonZero(bits)
	}
	return l.zextOrTrunc(l.unary(ir.PopCount, bits), ir.I1)
}
