package x86

import (
	"math/bits"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// laneVariant is the distance from an operation's form for bytes to the one for a vector's lanes.
func laneVariant(t ir.Type) mir.Op { return mir.Op(bits.TrailingZeros(uint(t.Bits() / 8))) }

// byLanes has, for the operations that are one instruction on any lanes that they are legal for, its form for bytes.
var byLanes = [...]mir.Op{
	ir.Add: opPaddb, ir.Sub: opPsubb, ir.Average: opPavgb, ir.LookUpBytes: opPshufb,
	ir.UAddSat: opPaddusb, ir.SAddSat: opPaddsb, ir.USubSat: opPsubusb, ir.SSubSat: opPsubsb,
	ir.SMin: opPminsb, ir.SMax: opPmaxsb, ir.UMin: opPminub, ir.UMax: opPmaxub,
}

// anyLanes has the operations whose instruction does not depend on the lanes.
var anyLanes = [...]mir.Op{
	ir.And: opPand, ir.Or: opPor, ir.Xor: opPxor, ir.MulLowHalves: opPmuludq, ir.MulSignedLowHalves: opPmuldq,
	ir.MulAddHalves: opPmaddwd, ir.SumDifferences: opPsadbw,
}

func (s *selector) vectorOperation(in *ir.Inst) mir.Reg {
	defer s.useWide(s.useWide(isWide(in.Type)))
	variant := laneVariant(in.Type)
	switch in.Op {
	case ir.InsertLane:
		return s.insertLane(in)
	case ir.Shuffle:
		return s.shuffle(in)
	case ir.Abs:
		return s.sse(opPabsb+variant, 0, s.Reg(in.A))
	case ir.Mul:
		return s.vectorMultiply(in.Type, s.Reg(in.A), s.Reg(in.B))
	case ir.UMulHigh, ir.SMulHigh:
		return s.multiplyHighLanes(in)
	case ir.ShlAll, ir.LShrAll, ir.AShrAll:
		return s.shiftLanes(shiftsOfWords[in.Op-ir.ShlAll]+variant-1, in.A, in.B) // there is no form for bytes
	case ir.ShlEach, ir.LShrEach, ir.AShrEach:
		return s.shiftEach(in.Op, in.Type.Bits(), s.Reg(in.A), s.Reg(in.B))
	case ir.NarrowToSigned:
		return s.pack(opPacksswb+variant, s.Reg(in.A), s.Reg(in.B))
	case ir.NarrowToUnsigned:
		return s.pack(opPackuswb+variant, s.Reg(in.A), s.Reg(in.B))
	case ir.And:
		if r := s.andNot(in); r != 0 {
			return r
		}
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		if in.Type.Bits() == 32 && !s.features.Has(cpu.SSE41) {
			return s.minMaxDwords(in)
		}
	}
	switch {
	case int(in.Op) < len(anyLanes) && anyLanes[in.Op] != mir.Nop:
		return s.sse(anyLanes[in.Op], s.Reg(in.A), s.Reg(in.B))
	case int(in.Op) >= len(byLanes) || byLanes[in.Op] == mir.Nop:
		ir.FailInternal("no instruction for %v of %v", in.Op, in.Type)
	}
	return s.sse(byLanes[in.Op]+variant, s.Reg(in.A), s.Reg(in.B))
}

// andNot selects an And with a complement, and otherwise returns zero.
func (s *selector) andNot(in *ir.Inst) mir.Reg {
	operands := [...]ir.Value{in.A, in.B}
	for i, v := range operands {
		if inverse := s.inverseOf(v); inverse != 0 {
			return s.sse(opPandn, inverse, s.Reg(operands[1-i]))
		}
	}
	return 0
}

// pack narrows the lanes of a and then of b. The wide instruction would alternate between them.
func (s *selector) pack(op mir.Op, a, b mir.Reg) mir.Reg {
	switch {
	case !s.wide:
		return s.sse(op, a, b)
	case !s.splitsIntegers():
		return s.sseImm(opVpermq, 0, s.sse(op, a, b), shuffleImm(0, 2, 1, 3))
	}
	return s.inHalves(func(h int) mir.Reg {
		source := [...]mir.Reg{a, b}[h]
		return s.sse(op, s.half(source, 0), s.half(source, 1))
	})
}

// extendLanes extends as many of the low lanes of a narrow vector as the result has.
func (s *selector) extendLanes(in *ir.Inst) mir.Reg {
	defer s.useWide(s.useWide(isWide(in.Type)))
	from := s.F.TypeOf(in.A)
	doubles := [...]mir.Op{opPmovsxbw, opPmovsxwd, opPmovsxdq}[laneVariant(from)]
	op := doubles + laneVariant(in.Type) - laneVariant(from) - 1
	if in.Op == ir.ZExt {
		op += opPmovzxbw - opPmovsxbw
	}
	a := s.Reg(in.A)
	if !s.splitsIntegers() {
		return s.sse(op, 0, a)
	}
	return s.inHalves(func(h int) mir.Reg {
		if h == 1 {
			a = s.sseImm(opPsrldqImm, a, 0, int32(halfBytes*from.Bits()/in.Type.Bits()))
		}
		return s.sse(op, 0, a)
	})
}

// minMaxDwords is a minimum or a maximum of four lanes, for which SSE2 has no instruction.
func (s *selector) minMaxDwords(in *ir.Inst) mir.Reg {
	picksFirst := [...]ir.Pred{ir.SLT, ir.SGT, ir.ULT, ir.UGT}[in.Op-ir.SMin]
	comparison := ir.MakeCompare(ir.ICmp, picksFirst, in.Type, in.A, in.B)
	mask := s.vectorComparison(&comparison)
	first := s.sse(opPand, s.Reg(in.A), mask)
	if s.F.Insts[in.B].Op == ir.Zero {
		return first
	}
	second := s.sse(opPandn, mask, s.Reg(in.B))
	return s.sse(opPor, second, first)
}

// shiftsOfWords shift left, right, and right with the sign.
var shiftsOfWords = [...]mir.Op{opPsllw, opPsrlw, opPsraw}

// shiftLanes shifts all lanes by one count, with op or its immediate form. A count past the width shifts all out.
func (s *selector) shiftLanes(op mir.Op, vector, count ir.Value) mir.Reg {
	r := s.Reg(vector)
	if n, ok := s.Immediate(count); ok {
		return s.sseImm(op-opPsllw+opPsllwImm, r, 0, int32(min(uint32(n), 255)))
	}
	countInSSE := s.toSSE(s.Reg(count), ir.I32, mir.Vector)
	return s.sse(op, r, countInSSE)
}

// shiftEach shifts each lane of so many bits by its own count. Before AVX2, the whole vector is shifted by each count
// in turn, and gives one lane of the result.
func (s *selector) shiftEach(kind ir.Op, width int, a, counts mir.Reg) mir.Reg {
	variant := laneVariant(ir.Int(width))
	byOne := shiftsOfWords[kind-ir.ShlEach] + variant - 1
	switch {
	case width == 16:
		return s.shiftEachWord(kind, a, counts)
	case s.features.Has(cpu.AVX2):
		return s.sse([...]mir.Op{opVpsllvd, opVpsrlvd, opVpsravd}[kind-ir.ShlEach]+variant-2, a, counts)
	case s.wide:
		return s.inHalves(func(h int) mir.Reg { return s.shiftEach(kind, width, s.half(a, h), s.half(counts, h)) })
	case width == 64:
		high := s.sse(byOne, a, s.sseImm(opPshufd, 0, counts, shuffleImm(2, 3, 2, 3)))
		return s.sse(opMergesd, high, s.sse(byOne, a, counts))
	case kind == ir.ShlEach:
		// A count that is added to the exponent of 1.0 makes its power of two.
		const one, exponentShift = 0x3f800000, 23
		powers := s.sse(opPaddd, s.sseImm(opPslldImm, counts, 0, exponentShift), s.splat(4, one))
		return s.vectorMultiply(ir.V4I32, a, s.sse(opCvttps2dq, 0, powers))
	}
	// A count has 64 bits. The high word of each lane is zero, unless the result is poison.
	high := s.sseImm(opPshufd, 0, counts, shuffleImm(2, 3, 2, 3))
	byLane := func(counts mir.Reg, lane int32) mir.Reg {
		return s.sse(byOne, a, s.sseImm(opPshuflw, 0, counts, shuffleImm(2*lane, 2*lane+1, 2*lane+1, 2*lane+1)))
	}
	first := s.sse(opPunpcklqdq, byLane(counts, 0), byLane(counts, 1))
	second := s.sse(opPunpckhqdq, byLane(high, 0), byLane(high, 1))
	return s.sseImm(opShufps, first, second, shuffleImm(0, 3, 0, 3))
}

// shiftEachWord shifts the even and the odd words apart, each at the end of a dword that its bits move away from.
func (s *selector) shiftEachWord(kind ir.Op, a, counts mir.Reg) mir.Reg {
	const oddWords = 0xaa
	evenCounts := s.sse(opPand, counts, s.splat(4, 0xffff))
	oddCounts := s.sseImm(opPsrldImm, counts, 0, 16)
	if kind == ir.ShlEach {
		even := s.shiftEach(kind, 32, a, evenCounts)
		odd := s.shiftEach(kind, 32, s.sse(opPand, a, s.splat(4, 0xffff0000)), oddCounts)
		return s.sseImm(opPblendw, even, odd, oddWords)
	}
	raised := s.shiftEach(kind, 32, s.sseImm(opPslldImm, a, 0, 16), evenCounts)
	even := s.sseImm(opPsrldImm, raised, 0, 16)
	return s.sseImm(opPblendw, even, s.shiftEach(kind, 32, a, oddCounts), oddWords)
}

// vectorMultiply builds the products that have no instruction from pmuludq, which multiplies the low
// halves of 64-bit lanes.
func (s *selector) vectorMultiply(t ir.Type, a, b mir.Reg) mir.Reg {
	switch {
	case t.Bits() == 16:
		return s.sse(opPmullw, a, b)
	case t.Bits() == 32 && s.features.Has(cpu.SSE41):
		return s.sse(opPmulld, a, b)
	case t.Bits() == 32:
		return s.mulDwords(opPmuludq, a, b, 0)
	}
	// a*b = lowA*lowB + (highA*lowB + highB*lowA)<<32
	highALowB := s.sse(opPmuludq, s.oddLanes(a), b)
	highBLowA := s.sse(opPmuludq, s.oddLanes(b), a)
	cross := s.sse(opPaddq, highALowB, highBLowA)
	low := s.sse(opPmuludq, a, b)
	high := s.sseImm(opPsllqImm, cross, 0, 32)
	return s.sse(opPaddq, low, high)
}

func (s *selector) multiplyHighLanes(in *ir.Inst) mir.Reg {
	ofWords, ofDwords := opPmulhuw, opPmuludq
	if in.Op == ir.SMulHigh {
		ofWords, ofDwords = opPmulhw, opPmuldq
	}
	if in.Type.Bits() == 16 {
		return s.sse(ofWords, s.Reg(in.A), s.Reg(in.B))
	}
	return s.mulDwords(ofDwords, s.Reg(in.A), s.Reg(in.B), 1)
}

// oddLanes copies lanes 1 and 3, of four, over lanes 0 and 2, where pmuludq reads.
func (s *selector) oddLanes(r mir.Reg) mir.Reg {
	return s.sseImm(opPshufd, 0, r, shuffleImm(1, 1, 3, 3))
}

// mulDwords returns the low (0) or high (1) halves of the products of dwords, by pmuludq or pmuldq.
func (s *selector) mulDwords(op mir.Op, a, b mir.Reg, half int32) mir.Reg {
	odd := s.sse(op, s.oddLanes(a), s.oddLanes(b))
	even := s.sse(op, a, b)
	evenAndOdd := s.sseImm(opShufps, even, odd, shuffleImm(half, 2+half, half, 2+half))
	return s.sseImm(opPshufd, 0, evenAndOdd, shuffleImm(0, 2, 1, 3))
}
