package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The signatures of intrinsics on x86_mmx. That type lives in the low half of an SSE register, with the
// high half undefined, so the SSE2 instruction of the same name does the work.
const (
	twoMMX       signature = "mmm"
	mmxAndScalar signature = "mmr"
	vectorToMMX  signature = "mx"
	mmxToVector  signature = "xm"
	mmxIntoLow   signature = "xxm"
	mmxSigns     signature = "rm"
	mmxExtract   signature = "rmr"
	mmxInsert    signature = "mmrr"
	mmxStore     signature = "-rm"
	mmxMaskStore signature = "-mmr"
)

// mmxIntrinsics are what clang up to 19 makes of the functions on __m64.
var mmxIntrinsics = [...]x86Intrinsic{
	{"mmx.padd.b", opPaddb, twoMMX}, {"mmx.padd.w", opPaddw, twoMMX},
	{"mmx.padd.d", opPaddd, twoMMX}, {"mmx.padd.q", opPaddq, twoMMX},
	{"mmx.psub.b", opPsubb, twoMMX}, {"mmx.psub.w", opPsubw, twoMMX},
	{"mmx.psub.d", opPsubd, twoMMX}, {"mmx.psub.q", opPsubq, twoMMX},
	{"mmx.padds.b", opPaddsb, twoMMX}, {"mmx.padds.w", opPaddsw, twoMMX},
	{"mmx.paddus.b", opPaddusb, twoMMX}, {"mmx.paddus.w", opPaddusw, twoMMX},
	{"mmx.psubs.b", opPsubsb, twoMMX}, {"mmx.psubs.w", opPsubsw, twoMMX},
	{"mmx.psubus.b", opPsubusb, twoMMX}, {"mmx.psubus.w", opPsubusw, twoMMX},
	{"mmx.pmull.w", opPmullw, twoMMX}, {"mmx.pmulh.w", opPmulhw, twoMMX}, {"mmx.pmulhu.w", opPmulhuw, twoMMX},
	{"mmx.pmulu.dq", opPmuludq, twoMMX}, {"mmx.pmadd.wd", opPmaddwd, twoMMX}, {"mmx.psad.bw", opPsadbw, twoMMX},
	{"mmx.pavg.b", opPavgb, twoMMX}, {"mmx.pavg.w", opPavgw, twoMMX},
	{"mmx.pminu.b", opPminub, twoMMX}, {"mmx.pmaxu.b", opPmaxub, twoMMX},
	{"mmx.pmins.w", opPminsw, twoMMX}, {"mmx.pmaxs.w", opPmaxsw, twoMMX},
	{"mmx.pand", opAndps, twoMMX}, {"mmx.pandn", opAndnps, twoMMX},
	{"mmx.por", opOrps, twoMMX}, {"mmx.pxor", opXorps, twoMMX},
	{"mmx.pcmpeq.b", opPcmpeqb, twoMMX}, {"mmx.pcmpeq.w", opPcmpeqw, twoMMX}, {"mmx.pcmpeq.d", opPcmpeqd, twoMMX},
	{"mmx.pcmpgt.b", opPcmpgtb, twoMMX}, {"mmx.pcmpgt.w", opPcmpgtw, twoMMX}, {"mmx.pcmpgt.d", opPcmpgtd, twoMMX},
	{"mmx.psll.w", opPsllw, twoMMX}, {"mmx.psll.d", opPslld, twoMMX}, {"mmx.psll.q", opPsllq, twoMMX},
	{"mmx.psrl.w", opPsrlw, twoMMX}, {"mmx.psrl.d", opPsrld, twoMMX}, {"mmx.psrl.q", opPsrlq, twoMMX},
	{"mmx.psra.w", opPsraw, twoMMX}, {"mmx.psra.d", opPsrad, twoMMX},
	{"mmx.punpcklbw", opPunpcklbw, twoMMX},
	{"mmx.punpcklwd", opPunpcklwd, twoMMX},
	{"mmx.punpckldq", opPunpckldq, twoMMX},
	{"mmx.punpckhbw", opPunpckhbw, twoMMX},
	{"mmx.punpckhwd", opPunpckhwd, twoMMX},
	{"mmx.punpckhdq", opPunpckhdq, twoMMX},
	{"mmx.packsswb", opPacksswb, twoMMX}, {"mmx.packssdw", opPackssdw, twoMMX}, {"mmx.packuswb", opPackuswb, twoMMX},
	{"mmx.pslli.w", opPsllw, mmxAndScalar},
	{"mmx.pslli.d", opPslld, mmxAndScalar},
	{"mmx.pslli.q", opPsllq, mmxAndScalar},
	{"mmx.psrli.w", opPsrlw, mmxAndScalar},
	{"mmx.psrli.d", opPsrld, mmxAndScalar},
	{"mmx.psrli.q", opPsrlq, mmxAndScalar},
	{"mmx.psrai.w", opPsraw, mmxAndScalar},
	{"mmx.psrai.d", opPsrad, mmxAndScalar},
	{"sse.pshuf.w", opPshuflw, mmxAndScalar},
	{"sse.cvtps2pi", opCvtps2dq, vectorToMMX}, {"sse.cvttps2pi", opCvttps2dq, vectorToMMX},
	{"sse.cvtpd2pi", opCvtpd2dq, vectorToMMX}, {"sse.cvttpd2pi", opCvttpd2dq, vectorToMMX},
	{"sse.cvtpi2pd", opCvtdq2pd, mmxToVector}, {"sse.cvtpi2ps", opCvtdq2ps, mmxIntoLow},
	{"mmx.pmovmskb", opPmovmskb, mmxSigns}, {"mmx.pextr.w", opPextrw, mmxExtract}, {"mmx.pinsr.w", opPinsrw, mmxInsert},
	{"mmx.movnt.dq", opStoresd, mmxStore}, {"mmx.maskmovq", opStore, mmxMaskStore},
}

func (s *selector) mmxIntrinsic(op mir.Op, sig signature, args []ir.Value) mir.Reg {
	lowByte := func(v ir.Value) int32 {
		n, ok := s.Immediate(v)
		if !ok {
			ir.FailMalformed("an intrinsic's operand is not the constant that it must be")
		}
		return n & 0xff
	}
	switch sig {
	case twoMMX:
		return s.mmxBinary(op, s.Reg(args[0]), s.Reg(args[1]))
	case mmxAndScalar:
		if op == opPshuflw {
			return s.sseImm(op, 0, s.Reg(args[0]), lowByte(args[1]))
		}
		return s.shiftLanes(op, args[0], args[1])
	case mmxIntoLow:
		vector := s.Reg(args[0])
		converted := s.sse(op, 0, s.Reg(args[1]))
		return s.sse(opMergesd, vector, converted)
	case mmxSigns:
		signs := s.alu(op, 0, 0, s.Reg(args[0]))
		return s.alu(opMovzx8, 4, 0, signs)
	case mmxExtract:
		return s.extractWord(s.Reg(args[0]), lowByte(args[1])&3)
	case mmxInsert:
		return s.sseImm(op, s.Reg(args[0]), s.Reg(args[1]), lowByte(args[2])&3)
	case mmxStore:
		s.StoreValue(args[1], s.Address(args[0]))
	case mmxMaskStore:
		s.storeMaskedBytes(s.Reg(args[0]), s.Reg(args[1]), s.Reg(args[2]))
	default:
		return s.sse(op, 0, s.Reg(args[0]))
	}
	return 0
}

// mmxBinary adapts the high unpacks and the packs, whose SSE2 forms would read the undefined high halves.
func (s *selector) mmxBinary(op mir.Op, a, b mir.Reg) mir.Reg {
	switch {
	case op >= opPunpckhbw && op <= opPunpckhdq:
		interleaved := s.sse(op-opPunpckhbw+opPunpcklbw, a, b)
		return s.sseImm(opPsrldqImm, interleaved, 0, 8)
	case op >= opPacksswb && op <= opPackuswb:
		a = s.sse(opPunpcklqdq, a, b)
		b = a
	}
	return s.sse(op, a, b)
}

// storeMaskedBytes is maskmovq. It stores a byte at a time, since maskmovdqu could fault on the next eight
// bytes. A byte that is masked off goes to scratch memory.
func (s *selector) storeMaskedBytes(bytes, mask, to mir.Reg) {
	dummy := s.AddressOf(s.ScratchMemory())
	for i := range int32(8) {
		place := s.AddressOf(mir.Based(to).Plus(i))
		value := s.extractByte(bytes, i)
		s.compareImmediate(1, s.extractByte(mask, i), 0)
		place = s.cmov(ifSign, s.word, place, dummy)
		s.StoreReg(ir.I8, value, mir.Based(place))
	}
}
