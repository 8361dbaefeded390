package simplify

import (
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/ir"
)

// vectorOperation returns a cheaper form of an operation whose operands need only half of each lane, or zero.
// C computes in int, so vectorised loops over bytes and shorts are full of those.
func (s *Simplifier) vectorOperation(in ir.Inst) ir.Value {
	switch {
	case in.Op == ir.Mul && s.target.Allows(ir.MulLowHalves, in.Type, in.Type):
		return s.multiplyUnsignedHalves(in)
	case in.Op == ir.Mul && s.target.Allows(ir.MulAddHalves, in.Type, in.Type):
		return s.multiplySignedHalves(in)
	case in.Op == ir.Shuffle && in.Type.IsInt():
		return s.packLanes(in)
	}
	return 0
}

// shareShuffle is cse for a Shuffle, or a Bitcast between vectors. The legalizer repeats those for each user.
func (s *Simplifier) shareShuffle(v ir.Value) ir.Value {
	f := s.f
	in := &f.Insts[v]
	in.A = f.Resolve(in.A)
	hash := uint32(in.A)*31 + uint32(in.Type)
	if in.Op == ir.Shuffle {
		in.B = f.Resolve(in.B)
		hash = hash*31 + uint32(in.B)
		for _, pick := range f.Mask(in) {
			hash = hash*31 + uint32(pick)
		}
	}
	entry := &s.available[hash*goldenRatio>>(32-availableBits)]
	if entry.stamp == s.stamp {
		old := &f.Insts[entry.value]
		hasSameOperands := old.Op == in.Op && old.Type == in.Type && old.A == in.A && old.B == in.B
		if hasSameOperands && (in.Op != ir.Shuffle || slices.Equal(f.Mask(old), f.Mask(in))) {
			return entry.value
		}
	}
	entry.value = v
	entry.stamp = s.stamp
	f.Code = append(f.Code, v)
	return v
}

// multiplyUnsignedHalves turns a Mul into MulLowHalves (pmuludq).
func (s *Simplifier) multiplyUnsignedHalves(in ir.Inst) ir.Value {
	half := unsignedRange(in.Type.Bits() / 2)
	if !s.jointBounds(in.A, in.B, boundsDepth).within(half) {
		return 0
	}
	// The instruction ignores the high halves, so an And that clears them is redundant.
	unmasked := func(v ir.Value) ir.Value {
		if and := s.inst(v); and.Op == ir.And && s.boundsOf(and.B, 1) == (bounds{half.high, half.high}) {
			v = and.A
		}
		return s.f.Resolve(v)
	}
	return s.emit(ir.MulLowHalves, in.Type, unmasked(in.A), unmasked(in.B))
}

// multiplySignedHalves turns a Mul into MulAddHalves (pmaddwd). The high halves of one operand must be zero,
// so that their product adds nothing.
func (s *Simplifier) multiplySignedHalves(in ir.Inst) ir.Value {
	width := in.Type.Bits() / 2
	x, y := s.boundsOf(in.A, boundsDepth), s.boundsOf(in.B, boundsDepth)
	if !x.union(y).within(signedRange(width)) {
		return 0
	}
	a, aIsClear := s.sextToZext(in.A)
	b, bIsClear := s.sextToZext(in.B)
	if !aIsClear && !bIsClear && x.low < 0 && y.low < 0 {
		b = s.emit(ir.And, in.Type, b, s.splat(in.Type, unsignedRange(width).high))
	}
	return s.emit(ir.MulAddHalves, in.Type, a, b)
}

// sextToZext replaces a sign extension by a zero extension, which is cheaper. It returns any other value as it is.
func (s *Simplifier) sextToZext(v ir.Value) (result ir.Value, isChanged bool) {
	f := s.f
	wide := s.inst(v).Type
	if in := s.inst(v); in.Op == ir.SExt && 2*f.TypeOf(in.A).Bits() == wide.Bits() {
		return s.emit(ir.ZExt, wide, f.Resolve(in.A), 0), true
	}
	shuffle, signed := s.matchExtension(s.inst(v))
	if !signed {
		return f.Resolve(v), false
	}
	changed := *shuffle
	changed.B = f.NewZero(changed.Type)
	return f.Emit(ir.Inst{Op: ir.Bitcast, Type: wide, A: f.Emit(changed)}), true
}

// packLanes turns the shuffle that truncates lanes into a saturating pack (packss, packus). That is right if
// the values fit the narrow lanes, and it also does the work of a clamp to their range.
func (s *Simplifier) packLanes(in ir.Inst) ir.Value {
	first, second := s.inst(in.A), s.inst(in.B)
	if first.Op != ir.Bitcast || second.Op != ir.Bitcast {
		return 0
	}
	for i, pick := range s.f.Mask(&in) {
		if pick != ir.Value(2*i) {
			return 0
		}
	}
	a, b := s.f.Resolve(first.A), s.f.Resolve(second.A)
	t, wide := in.Type, s.f.TypeOf(a)
	if s.f.TypeOf(b) != wide || wide.Bits() != 2*t.Bits() || !s.canPack(ir.NarrowToSigned, t) {
		return 0
	}
	x, limits := s.stripClamp(a)
	y, otherLimits := s.stripClamp(b)
	if limits == otherLimits {
		op := s.packFor(limits, t)
		isSaturation := limits.high-limits.low == unsignedRange(t.Bits()).high
		switch {
		case op != ir.Nop && isSaturation:
			return s.pack(op, t, x, y)
		case op == ir.NarrowToSigned && s.target.Allows(ir.SMin, t, t):
			// A tighter clamp moves after the pack, where one register does for two.
			packed := s.pack(op, t, x, y)
			raised := s.emit(ir.SMax, t, packed, s.splat(t, limits.low))
			return s.emit(ir.SMin, t, raised, s.splat(t, limits.high))
		}
	}
	if op := s.packFor(s.jointBounds(a, b, boundsDepth), t); op != ir.Nop {
		return s.pack(op, t, a, b)
	}
	return 0
}

func (s *Simplifier) canPack(op ir.Op, t ir.Type) bool {
	return s.target.Allows(op, t, ir.Vector(t.Lanes()/2, ir.Int(2*t.Bits())))
}

// pack packs a and b, or the halves of a alone if that is twice as large as t.
func (s *Simplifier) pack(op ir.Op, t ir.Type, a, b ir.Value) ir.Value {
	if s.f.TypeOf(a).TotalBits() > t.TotalBits() {
		a, b = s.half(a, 0), s.half(a, 1)
	}
	return s.f.Emit(ir.Inst{Op: op, Type: t, A: a, B: b})
}

// half is the low (0) or the high (1) half of a vector.
func (s *Simplifier) half(v ir.Value, h int) ir.Value {
	f := s.f
	n := f.TypeOf(v).Lanes() / 2
	mask := ir.PoolIndex(len(f.Pool))
	for i := range n {
		f.Pool = append(f.Pool, ir.Value(h*n+i))
	}
	return f.Emit(ir.MakeShuffle(ir.Vector(n, f.TypeOf(v).Element()), v, v, mask))
}

// packFor is a pack to t that does not saturate any value within b, or Nop.
func (s *Simplifier) packFor(b bounds, t ir.Type) ir.Op {
	switch {
	case b.within(signedRange(t.Bits())):
		return ir.NarrowToSigned
	case b.within(unsignedRange(t.Bits())) && s.canPack(ir.NarrowToUnsigned, t):
		return ir.NarrowToUnsigned
	}
	return ir.Nop
}

// stripClamp looks through up to two minimums or maximums with constants. It returns their operand, and
// the interval that they clamp it to.
func (s *Simplifier) stripClamp(v ir.Value) (ir.Value, bounds) {
	limits := signedRange(s.f.TypeOf(v).Bits())
	for range 2 {
		in := s.inst(v)
		if in.Op < ir.SMin || in.Op > ir.UMin {
			break
		}
		limit := s.boundsOf(in.B, 1)
		if limit.low != limit.high {
			break
		}
		// UMin is SMin only if neither operand is negative.
		if in.Op == ir.UMin && min(limit.low, s.boundsOf(in.A, boundsDepth).low) < 0 {
			break
		}
		v = s.f.Resolve(in.A)
		if in.Op == ir.SMax {
			limits.low = limits.clamp(limit.low)
		} else {
			limits.high = limits.clamp(limit.low)
		}
	}
	return v, limits
}

func (s *Simplifier) splat(t ir.Type, lane int64) ir.Value {
	f := s.f
	start := len(f.Bytes)
	for i := range t.Lanes() {
		f.Bytes = binary.LittleEndian.AppendUint64(f.Bytes, uint64(lane))[:start+(i+1)*t.Element().Bytes()]
	}
	return f.NewData(t, start)
}
