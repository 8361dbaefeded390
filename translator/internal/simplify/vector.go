package simplify

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// vectorOperation gives a cheaper form of an operation whose operands need only half of each lane, or zero.
// C computes in int, so vectorised loops over bytes and shorts are full of those.
func (s *Simplifier) vectorOperation(in ir.Inst) ir.Value {
	switch {
	case in.Op == ir.Mul && s.target.Allows(ir.MulLowHalves, in.Type, in.Type):
		return s.multiplyUnsignedHalves(in)
	case in.Op == ir.Mul && s.target.Allows(ir.MulAddHalves, in.Type, in.Type):
		return s.multiplySignedHalves(in)
	case in.Op == ir.Shuffle && in.Type.IsInt():
		return s.narrow(in)
	}
	return 0
}

func (s *Simplifier) multiplyUnsignedHalves(in ir.Inst) ir.Value {
	half := unsignedRange(in.Type.Bits() / 2)
	if !s.boundsOf(in.A, boundsDepth).union(s.boundsOf(in.B, boundsDepth)).within(half) {
		return 0
	}
	unmasked := func(v ir.Value) ir.Value {
		if and := s.inst(v); and.Op == ir.And && s.boundsOf(and.B, 1) == (bounds{half.high, half.high}) {
			v = and.A
		}
		return s.f.Resolve(v)
	}
	return s.emit(ir.MulLowHalves, in.Type, unmasked(in.A), unmasked(in.B))
}

// multiplySignedHalves clears the high halves of one operand, so that their product adds nothing.
func (s *Simplifier) multiplySignedHalves(in ir.Inst) ir.Value {
	width := in.Type.Bits() / 2
	x, y := s.boundsOf(in.A, boundsDepth), s.boundsOf(in.B, boundsDepth)
	if !x.union(y).within(signedRange(width)) {
		return 0
	}
	a, aIsClear := s.withoutSigns(in.A)
	b, bIsClear := s.withoutSigns(in.B)
	if !aIsClear && !bIsClear && x.low < 0 && y.low < 0 {
		b = s.emit(ir.And, in.Type, b, s.splat(in.Type, unsignedRange(width).high))
	}
	return s.emit(ir.MulAddHalves, in.Type, a, b)
}

// withoutSigns extends with zeros what was extended with its sign, which is less work.
func (s *Simplifier) withoutSigns(v ir.Value) (result ir.Value, isChanged bool) {
	f, wide := s.f, s.inst(v).Type
	shuffle, signed := s.widening(s.inst(v))
	if !signed {
		return f.Resolve(v), false
	}
	changed := *shuffle
	changed.B = f.NewZero(changed.Type)
	return f.Emit(ir.Inst{Op: ir.Bitcast, Type: wide, A: f.Emit(changed)}), true
}

// narrow turns the shuffle that truncates lanes into a saturating operation, if the values fit or were
// limited so that they do.
func (s *Simplifier) narrow(in ir.Inst) ir.Value {
	first, second, mask := s.inst(in.A), s.inst(in.B), s.f.Mask(&in)
	if first.Op != ir.Bitcast || second.Op != ir.Bitcast {
		return 0
	}
	for i, pick := range mask {
		if pick != ir.Value(2*i) {
			return 0
		}
	}
	a, b := s.f.Resolve(first.A), s.f.Resolve(second.A)
	t, wide := in.Type, s.f.TypeOf(a)
	if s.f.TypeOf(b) != wide || !s.target.Allows(ir.NarrowToSigned, t, wide) {
		return 0
	}
	x, limits := s.unlimited(a)
	if y, others := s.unlimited(b); others == limits {
		if op := s.narrowingFor(limits, t, wide); op != ir.Nop && limits.high-limits.low == unsignedRange(t.Bits()).high {
			return s.f.Emit(ir.Inst{Op: op, Type: t, A: x, B: y})
		} else if op == ir.NarrowToSigned && s.target.Allows(ir.SMin, t, t) {
			narrowed := s.f.Emit(ir.Inst{Op: op, Type: t, A: x, B: y})
			return s.emit(ir.SMin, t, s.emit(ir.SMax, t, narrowed, s.splat(t, limits.low)), s.splat(t, limits.high))
		}
	}
	if op := s.narrowingFor(s.boundsOf(a, boundsDepth).union(s.boundsOf(b, boundsDepth)), t, wide); op != ir.Nop {
		return s.f.Emit(ir.Inst{Op: op, Type: t, A: a, B: b})
	}
	return 0
}

// narrowingFor is an operation that leaves values within bounds as they are, or Nop.
func (s *Simplifier) narrowingFor(b bounds, t, wide ir.Type) ir.Op {
	switch {
	case b.within(signedRange(t.Bits())):
		return ir.NarrowToSigned
	case b.within(unsignedRange(t.Bits())) && s.target.Allows(ir.NarrowToUnsigned, t, wide):
		return ir.NarrowToUnsigned
	}
	return ir.Nop
}

// unlimited takes off up to two minimums and maximums with constants, and gives the limits that they set.
func (s *Simplifier) unlimited(v ir.Value) (ir.Value, bounds) {
	limits := signedRange(s.f.TypeOf(v).Bits())
	for range 2 {
		in := s.inst(v)
		if in.Op < ir.SMin || in.Op > ir.UMin {
			break
		}
		limit := s.boundsOf(in.B, 1)
		if limit.low != limit.high || in.Op == ir.UMin && min(limit.low, s.boundsOf(in.A, boundsDepth).low) < 0 {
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
