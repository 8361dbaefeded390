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
		return s.vectorMultiply(in.Type, s.Reg(in.A), s.Reg(in.B))
	case ir.UMulHigh:
		op = opPmulhuw
		if in.Type == ir.V4I32 {
			return s.mulDwords(s.Reg(in.A), s.Reg(in.B), 1)
		}
	case ir.SMulHigh:
		op = opPmulhw
	case ir.ShlAll, ir.LShrAll, ir.AShrAll:
		onWords := [...]mir.Op{opPsllw, opPsrlw, opPsraw}[in.Op-ir.ShlAll]
		return s.shiftLanes(onWords+variant-1, in.A, in.B) // there is no form for bytes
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
			return s.minMaxDwords(in)
		}
		op = [...]mir.Op{opPminsw, opPmaxsw, opPminub, opPmaxub}[in.Op-ir.SMin]
	case ir.UAddSat, ir.SAddSat, ir.USubSat, ir.SSubSat:
		op = [...]mir.Op{opPaddusb, opPaddsb, opPsubusb, opPsubsb}[in.Op-ir.UAddSat] + variant
	default:
		ir.FailInternal("no instruction for %v of %v", in.Op, in.Type)
	}
	return s.sse(op, s.Reg(in.A), s.Reg(in.B))
}

// minMaxDwords is a minimum or a maximum of four lanes, for which SSE2 has no instruction.
func (s *selector) minMaxDwords(in *ir.Inst) mir.Reg {
	picksFirst := [...]ir.Pred{ir.SLT, ir.SGT, ir.ULT, ir.UGT}[in.Op-ir.SMin]
	comparison := ir.MakeCompare(ir.ICmp, picksFirst, in.Type, in.A, in.B)
	mask := s.vectorComparison(&comparison)
	first := s.sse(opAndps, s.Reg(in.A), mask)
	if s.F.Insts[in.B].Op == ir.Zero {
		return first
	}
	second := s.sse(opAndnps, mask, s.Reg(in.B))
	return s.sse(opOrps, second, first)
}

// shiftLanes shifts all lanes by one count, with op or its immediate form. A count past the width shifts all out.
func (s *selector) shiftLanes(op mir.Op, vector, count ir.Value) mir.Reg {
	r := s.Reg(vector)
	if n, ok := s.Immediate(count); ok {
		return s.sseImm(op-opPsllw+opPsllwImm, r, 0, int32(min(uint32(n), 255)))
	}
	countInSSE := s.toSSE(s.Reg(count), ir.I32, mir.Vector)
	return s.sse(op, r, countInSSE)
}

// vectorMultiply builds the products of 32- and 64-bit lanes from pmuludq, which multiplies the low
// halves of 64-bit lanes.
func (s *selector) vectorMultiply(t ir.Type, a, b mir.Reg) mir.Reg {
	if t == ir.V8I16 {
		return s.sse(opPmullw, a, b)
	}
	if t == ir.V4I32 {
		return s.mulDwords(a, b, 0)
	}
	// a*b = lowA*lowB + (highA*lowB + highB*lowA)<<32
	highALowB := s.sse(opPmuludq, s.oddLanes(a), b)
	highBLowA := s.sse(opPmuludq, s.oddLanes(b), a)
	cross := s.sse(opPaddq, highALowB, highBLowA)
	low := s.sse(opPmuludq, a, b)
	high := s.sseImm(opPsllqImm, cross, 0, 32)
	return s.sse(opPaddq, low, high)
}

// oddLanes copies lanes 1 and 3, of four, over lanes 0 and 2, where pmuludq reads.
func (s *selector) oddLanes(r mir.Reg) mir.Reg {
	return s.sseImm(opPshufd, 0, r, shuffleImm(1, 1, 3, 3))
}

// mulDwords returns the low (0) or high (1) halves of the unsigned products of four lanes.
func (s *selector) mulDwords(a, b mir.Reg, half int32) mir.Reg {
	odd := s.sse(opPmuludq, s.oddLanes(a), s.oddLanes(b))
	even := s.sse(opPmuludq, a, b)
	evenAndOdd := s.sseImm(opShufps, even, odd, shuffleImm(half, 2+half, half, 2+half))
	return s.sseImm(opPshufd, 0, evenAndOdd, shuffleImm(0, 2, 1, 3))
}

func (s *selector) signBits(vector ir.Value) mir.Reg {
	op := [...]mir.Op{0: opPmovmskb, 2: opMovmskps, 3: opMovmskpd}[laneVariant(s.F.TypeOf(vector))]
	return s.alu(op, 0, 0, s.Reg(vector))
}
