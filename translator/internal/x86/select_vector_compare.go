package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) vectorComparison(in *ir.Inst) mir.Reg {
	t := s.F.TypeOf(in.A)
	p := in.Pred()
	a, b := s.Reg(in.A), s.Reg(in.B)
	if t.IsFloat() {
		return s.compareFloatLanes(opCmpss+floatVariant(t), p, a, b)
	}
	// SSE2 has only "equal" and signed "greater".
	inverted := p == ir.NE || p.Unsigned() == ir.UGE || p.Unsigned() == ir.ULE
	if inverted {
		p = p.Inverse()
	}
	first, second := in.A, in.B
	if p.Unsigned() == ir.ULT {
		a, b = b, a
		first, second = second, first
	}
	var result mir.Reg
	switch {
	case t == ir.V2I64:
		result = s.compareByHalves(p, a, b)
	case p == ir.EQ:
		result = s.sse(opPcmpeqb+laneVariant(t), a, b)
	case p.IsSigned():
		result = s.sse(opPcmpgtb+laneVariant(t), a, b)
	default:
		result = s.sse(opPcmpgtb+laneVariant(t), s.flipSigns(first, a), s.flipSigns(second, b))
	}
	if inverted {
		return s.complement(result)
	}
	return result
}

func (s *selector) complement(r mir.Reg) mir.Reg { return s.sse(opXorps, r, s.splat(1, 0xff)) }

// compareByHalves compares 64-bit lanes, for which SSE2 has no instruction: for equality if p is EQ, and
// otherwise for a > b.
func (s *selector) compareByHalves(p ir.Pred, a, b mir.Reg) mir.Reg {
	if p == ir.EQ {
		equal := s.sse(opPcmpeqd, a, b)
		otherHalf := s.sseImm(opPshufd, 0, equal, shuffleImm(1, 0, 3, 2))
		return s.sse(opAndps, otherHalf, equal)
	}
	// pcmpgtd is signed, so flip the sign bits of the halves that must compare as unsigned.
	unsignedHalves := uint64(1 << 31)
	if !p.IsSigned() {
		unsignedHalves |= 1 << 63
	}
	a = s.sse(opXorps, a, s.splat(8, unsignedHalves))
	b = s.sse(opXorps, b, s.splat(8, unsignedHalves))
	greater := s.sse(opPcmpgtd, a, b)
	highEqual := s.oddLanes(s.sse(opPcmpeqd, a, b))
	lowGreater := s.sseImm(opPshufd, 0, greater, shuffleImm(0, 0, 2, 2))
	byLowHalf := s.sse(opAndps, highEqual, lowGreater)
	highGreater := s.oddLanes(greater)
	return s.sse(opOrps, byLowHalf, highGreater)
}

// flipSigns flips the sign bits of v, which is in r, so that a signed comparison orders its lanes as unsigned.
func (s *selector) flipSigns(v ir.Value, r mir.Reg) mir.Reg {
	in := &s.F.Insts[v]
	laneBytes := in.Type.Bits() / 8
	if in.Op != ir.Data {
		return s.sse(opXorps, r, s.splat(laneBytes, 1<<(8*laneBytes-1)))
	}
	image := [16]byte(s.F.Image(in))
	for i := laneBytes - 1; i < len(image); i += laneBytes {
		image[i] ^= 0x80
	}
	return s.vectorConstant(image[:])
}

// ssePredicates maps the immediate of cmpps to its predicate.
var ssePredicates = [...]ir.Pred{ir.FOEQ, ir.FOLT, ir.FOLE, ir.FUNO, ir.FUNE, ir.FUGE, ir.FUGT, ir.FORD}

// compareFloatLanes returns a mask with all ones in the lanes where p holds.
func (s *selector) compareFloatLanes(op mir.Op, p ir.Pred, a, b mir.Reg) mir.Reg {
	for imm, direct := range ssePredicates {
		switch p {
		case direct:
			return s.sseImm(op, a, b, int32(imm))
		case direct.Swapped():
			return s.sseImm(op, b, a, int32(imm))
		}
	}
	switch p {
	case ir.FFalse:
		return s.sse(opClear, 0, 0)
	case ir.FUEQ:
		equal := s.compareFloatLanes(op, ir.FOEQ, a, b)
		unordered := s.compareFloatLanes(op, ir.FUNO, a, b)
		return s.sse(opOrps, equal, unordered)
	}
	return s.complement(s.compareFloatLanes(op, p.Inverse(), a, b))
}
