package x86

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// laneVariant is the distance from an operation's form for bytes to the one for a vector's lanes.
func laneVariant(t ir.Type) mir.Op { return mir.Op(bits.TrailingZeros(uint(t.Bits() / 8))) }

func (s *selector) vectorOperation(in *ir.Inst) mir.Reg {
	variant := laneVariant(in.Type)
	var op mir.Op
	switch in.Op {
	case ir.InsertLane:
		return s.insertLane(in)
	case ir.Shuffle:
		return s.shuffle(in)
	case ir.Mul:
		return s.vectorProduct(in.Type, s.reg(in.A), s.reg(in.B))
	case ir.UMulHigh:
		op = opPmulhuw
		if in.Type == ir.V4I32 {
			return s.halvesOfProducts(s.reg(in.A), s.reg(in.B), 1)
		}
	case ir.SMulHigh:
		op = opPmulhw
	case ir.ShlAll, ir.LShrAll, ir.AShrAll:
		return s.shiftLanes(3*mir.Op(in.Op-ir.ShlAll)+variant-1, in.A, in.B)
	case ir.Add, ir.Sub:
		op = [...]mir.Op{opPaddb, opPsubb}[in.Op-ir.Add] + variant
	case ir.MulLowHalves:
		op = opPmuludq
	case ir.MulAddHalves:
		op = opPmaddwd
	case ir.NarrowToSigned:
		op = opPacksswb + variant
	case ir.NarrowToUnsigned:
		op = opPackuswb
	case ir.And, ir.Or, ir.Xor:
		op = [...]mir.Op{opAndps, opOrps, opXorps}[in.Op-ir.And]
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		if in.Type == ir.V4I32 {
			return s.extremeLongs(in)
		}
		op = [...]mir.Op{opPminsw, opPmaxsw, opPminub, opPmaxub}[in.Op-ir.SMin]
	case ir.UAddSat, ir.SAddSat, ir.USubSat, ir.SSubSat:
		op = opPaddusb + 2*mir.Op(in.Op-ir.UAddSat) + variant
	default:
		ir.FailInternal("no instruction for %v of %v", in.Op, in.Type)
	}
	return s.sse(op, s.reg(in.A), s.reg(in.B))
}

// extremeLongs is a minimum or a maximum of four lanes, for which SSE2 has no instruction.
func (s *selector) extremeLongs(in *ir.Inst) mir.Reg {
	picksFirst := [...]ir.Pred{ir.SLT, ir.SGT, ir.ULT, ir.UGT}[in.Op-ir.SMin]
	comparison := ir.MakeCompare(ir.ICmp, picksFirst, in.Type, in.A, in.B)
	mask := s.vectorComparison(&comparison)
	first := s.sse(opAndps, s.reg(in.A), mask)
	if s.f.Insts[in.B].Op == ir.Zero {
		return first
	}
	return s.sse(opOrps, s.sse(opAndnps, mask, s.reg(in.B)), first)
}

// shiftLanes applies the shift at a distance from psllw. Counts past the width shift all out.
func (s *selector) shiftLanes(variant mir.Op, vector, count ir.Value) mir.Reg {
	if n, ok := s.immediate(count); ok {
		return s.sseImm(opPsllwImm+variant, s.reg(vector), 0, int32(min(uint32(n), 255)))
	}
	return s.sse(opPsllw+variant, s.reg(vector), s.toSSE(s.reg(count), ir.I32, mir.Vector))
}

// vectorProduct builds wide lanes' products from pmuludq, which multiplies their low halves.
func (s *selector) vectorProduct(t ir.Type, a, b mir.Reg) mir.Reg {
	if t == ir.V8I16 {
		return s.sse(opPmullw, a, b)
	}
	if t == ir.V4I32 {
		return s.halvesOfProducts(a, b, 0)
	}
	cross := s.sse(opPaddq, s.sse(opPmuludq, s.oddLanes(a), b), s.sse(opPmuludq, s.oddLanes(b), a))
	return s.sse(opPaddq, s.sse(opPmuludq, a, b), s.sseImm(opPsllqImm, cross, 0, 32))
}

// oddLanes puts lanes 1 and 3, of four, where pmuludq reads.
func (s *selector) oddLanes(r mir.Reg) mir.Reg { return s.sseImm(opPshufd, 0, r, picks(1, 1, 3, 3)) }

// halvesOfProducts gives the low (0) or high (1) halves of the unsigned products of four lanes.
func (s *selector) halvesOfProducts(a, b mir.Reg, half int32) mir.Reg {
	odd := s.sse(opPmuludq, s.oddLanes(a), s.oddLanes(b))
	evenAndOdd := s.sseImm(opShufps, s.sse(opPmuludq, a, b), odd, picks(half, 2+half, half, 2+half))
	return s.sseImm(opPshufd, 0, evenAndOdd, picks(0, 2, 1, 3))
}

func (s *selector) complement(r mir.Reg) mir.Reg { return s.sse(opXorps, r, s.splat(1, 0xff)) }

func (s *selector) vectorComparison(in *ir.Inst) mir.Reg {
	t, p, a, b := s.f.TypeOf(in.A), in.Pred(), s.reg(in.A), s.reg(in.B)
	if t.IsFloat() {
		return s.compareFloatLanes(opCmpss+floatVariant(t), p, a, b)
	}
	// There is only "equal" and signed "greater".
	inverted := p == ir.NE || p.Unsigned() == ir.UGE || p.Unsigned() == ir.ULE
	if inverted {
		p = p.Inverse()
	}
	first, second := in.A, in.B
	if p.Unsigned() == ir.ULT {
		a, b, first, second = b, a, second, first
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

// compareByHalves tells where lanes of 64 bits are equal, or for any other predicate where a's are greater.
func (s *selector) compareByHalves(p ir.Pred, a, b mir.Reg) mir.Reg {
	if p == ir.EQ {
		equal := s.sse(opPcmpeqd, a, b)
		return s.sse(opAndps, s.sseImm(opPshufd, 0, equal, picks(1, 0, 3, 2)), equal)
	}
	unsignedHalves := uint64(1 << 31)
	if !p.IsSigned() {
		unsignedHalves |= 1 << 63
	}
	a, b = s.sse(opXorps, a, s.splat(8, unsignedHalves)), s.sse(opXorps, b, s.splat(8, unsignedHalves))
	greater := s.sse(opPcmpgtd, a, b)
	byLowHalf := s.sse(opAndps, s.oddLanes(s.sse(opPcmpeqd, a, b)), s.sseImm(opPshufd, 0, greater, picks(0, 0, 2, 2)))
	return s.sse(opOrps, byLowHalf, s.oddLanes(greater))
}

// flipSigns makes lanes that compare as signed numbers the way that those of v, in r, do as unsigned.
func (s *selector) flipSigns(v ir.Value, r mir.Reg) mir.Reg {
	in := &s.f.Insts[v]
	laneBytes := in.Type.Bits() / 8
	if in.Op != ir.Data {
		return s.sse(opXorps, r, s.splat(laneBytes, 1<<(8*laneBytes-1)))
	}
	image := [16]byte(s.f.Image(in))
	for i := laneBytes - 1; i < len(image); i += laneBytes {
		image[i] ^= 0x80
	}
	return s.vectorConstant(image[:])
}

// ssePredicates is what the immediates of cmpps mean.
var ssePredicates = [...]ir.Pred{ir.FOEQ, ir.FOLT, ir.FOLE, ir.FUNO, ir.FUNE, ir.FUGE, ir.FUGT, ir.FORD}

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
		return s.sse(opOrps, s.compareFloatLanes(op, ir.FOEQ, a, b), s.compareFloatLanes(op, ir.FUNO, a, b))
	}
	return s.complement(s.compareFloatLanes(op, p.Inverse(), a, b))
}

func (s *selector) signBits(vector ir.Value) mir.Reg {
	op := [...]mir.Op{0: opPmovmskb, 2: opMovmskps, 3: opMovmskpd}[laneVariant(s.f.TypeOf(vector))]
	return s.apply(op, 0, 0, s.reg(vector))
}
