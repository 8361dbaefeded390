package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) vectorComparison(in *ir.Inst) mir.Reg {
	t := s.F.TypeOf(in.A)
	defer s.useWide(s.useWide(isWide(t)))
	p := in.Pred()
	if t.IsInt() && s.needsComplement(in) {
		inverse := ir.MakeCompare(in.Op, p.Inverse(), in.Type, in.A, in.B)
		return s.complement(s.vectorComparison(&inverse))
	}
	first, second := in.A, in.B
	if t.IsInt() && (p.Unsigned() == ir.ULT || p == ir.ULE) {
		first, second = second, first
	}
	a, b := s.Reg(first), s.Reg(second)
	variant := laneVariant(t)
	switch {
	case t.IsFloat():
		return s.compareFloatLanes(opCmpss+floatVariant(t), p, a, b)
	case t.Bits() == 64 && p == ir.SLT && s.F.Insts[first].Op == ir.Zero && !s.features.Has(cpu.SSE42):
		return s.oddLanes(s.sseImm(opPsradImm, b, 0, 31))
	case t.Bits() == 64 && (!s.features.Has(cpu.SSE41) || p != ir.EQ && !s.features.Has(cpu.SSE42)):
		return s.compareByHalves(p, a, b)
	case p == ir.EQ:
		return s.sse(opPcmpeqb+variant, a, b)
	case p == ir.UGE || p == ir.ULE:
		return s.sse(opPcmpeqb+variant, s.sse(opPmaxub+variant, b, a), a)
	case p.IsSigned():
		return s.sse(opPcmpgtb+variant, a, b)
	}
	return s.sse(opPcmpgtb+variant, s.flipSigns(first, a), s.flipSigns(second, b))
}

// needsComplement reports whether a comparison of integer lanes is done as its inverse. There are instructions only
// for "equal" and signed "greater", and for some lanes an unsigned maximum.
func (s *selector) needsComplement(in *ir.Inst) bool {
	switch in.Pred() {
	case ir.NE, ir.SGE, ir.SLE:
		return true
	case ir.UGE, ir.ULE:
		hasMaximum := in.Type.Bits() == 8 || in.Type.Bits() < 64 && s.features.Has(cpu.SSE41)
		return !hasMaximum
	}
	return false
}

func (s *selector) complement(r mir.Reg) mir.Reg { return s.sse(opPxor, r, s.splat(1, 0xff)) }

// compareByHalves compares 64-bit lanes, for which SSE2 has no instruction: for equality if p is EQ, and
// otherwise for a > b.
func (s *selector) compareByHalves(p ir.Pred, a, b mir.Reg) mir.Reg {
	if p == ir.EQ {
		equal := s.sse(opPcmpeqd, a, b)
		otherHalf := s.sseImm(opPshufd, 0, equal, shuffleImm(1, 0, 3, 2))
		return s.sse(opPand, otherHalf, equal)
	}
	// pcmpgtd is signed, so flip the sign bits of the halves that must compare as unsigned.
	unsignedHalves := uint64(1 << 31)
	if !p.IsSigned() {
		unsignedHalves |= 1 << 63
	}
	a = s.sse(opPxor, a, s.splat(8, unsignedHalves))
	b = s.sse(opPxor, b, s.splat(8, unsignedHalves))
	greater := s.sse(opPcmpgtd, a, b)
	highEqual := s.oddLanes(s.sse(opPcmpeqd, a, b))
	lowGreater := s.sseImm(opPshufd, 0, greater, shuffleImm(0, 0, 2, 2))
	byLowHalf := s.sse(opPand, highEqual, lowGreater)
	highGreater := s.oddLanes(greater)
	return s.sse(opPor, byLowHalf, highGreater)
}

// flipSigns flips the sign bits of v, which is in r, so that a signed comparison orders its lanes as unsigned.
func (s *selector) flipSigns(v ir.Value, r mir.Reg) mir.Reg {
	in := &s.F.Insts[v]
	laneBytes := in.Type.Bits() / 8
	if in.Op != ir.Data {
		return s.sse(opPxor, r, s.splat(laneBytes, 1<<(8*laneBytes-1)))
	}
	var buffer [wideBytes]byte
	image := append(buffer[:0], s.F.Image(in)...)
	for i := laneBytes - 1; i < len(image); i += laneBytes {
		image[i] ^= 0x80
	}
	return s.vectorConstant(image)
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
	const unorderedOrEqual, orderedAndUnequal = 8, 12
	switch hasVEX := s.features.Has(cpu.AVX); {
	case p == ir.FUEQ && hasVEX:
		return s.sseImm(op, a, b, unorderedOrEqual)
	case p == ir.FONE && hasVEX:
		return s.sseImm(op, a, b, orderedAndUnequal)
	case p == ir.FFalse:
		return s.sse(opClear, 0, 0)
	case p == ir.FUEQ:
		equal := s.compareFloatLanes(op, ir.FOEQ, a, b)
		unordered := s.compareFloatLanes(op, ir.FUNO, a, b)
		return s.sse(opOrps, equal, unordered)
	}
	return s.complement(s.compareFloatLanes(op, p.Inverse(), a, b))
}
