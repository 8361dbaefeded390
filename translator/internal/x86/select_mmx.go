package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file selects the intrinsics that clang up to 19 makes of the functions on __m64. Their type, x86_mmx, lives in
// the low half of an SSE register, with the high half undefined, so the SSE instruction of the same name does the work.

func (s *selector) mmxIntrinsic(op mir.Op, kind shape, args []ir.Value) mir.Reg {
	switch kind {
	case twoMMX:
		return s.mmxBinary(op, s.Reg(args[0]), s.Reg(args[1]))
	case mmxAndScalar:
		if op == opPshuflw {
			return s.sseImm(op, 0, s.Reg(args[0]), s.immediateByte(args[1]))
		}
		return s.shiftLanes(op, args[0], args[1])
	case mmxAlign:
		joined := s.sse(opPunpcklqdq, s.Reg(args[1]), s.Reg(args[0]))
		return s.sseImm(opPsrldqImm, joined, 0, s.immediateByte(args[2]))
	case mmxIntoLow:
		vector := s.Reg(args[0])
		converted := s.sse(op, 0, s.Reg(args[1]))
		return s.sse(opMergesd, vector, converted)
	case mmxSigns:
		signs := s.alu(op, 0, 0, s.Reg(args[0]))
		return s.alu(opMovzx8, 4, 0, signs)
	case mmxExtract:
		return s.extractWord(s.Reg(args[0]), s.immediateByte(args[1])&3)
	case mmxInsert:
		return s.sseImm(op, s.Reg(args[0]), s.Reg(args[1]), s.immediateByte(args[2])&3)
	case mmxStore:
		s.StoreValue(args[1], s.Address(args[0]))
	case mmxMaskStore:
		s.storeMaskedBytes(s.Reg(args[0]), s.Reg(args[1]), s.Reg(args[2]))
	default:
		return s.sse(op, 0, s.Reg(args[0]))
	}
	return 0
}

// mmxBinary adapts the instructions whose SSE forms would read the undefined high halves.
func (s *selector) mmxBinary(op mir.Op, a, b mir.Reg) mir.Reg {
	switch {
	case op >= opPunpckhbw && op <= opPunpckhdq:
		interleaved := s.sse(op-opPunpckhbw+opPunpcklbw, a, b)
		return s.sseImm(opPsrldqImm, interleaved, 0, 8)
	case op == opPshufb:
		b = s.sse(opAndps, b, s.splat(1, 0x87))
	case op >= opPacksswb && op <= opPackuswb, op >= opPhaddw && op <= opPhsubsw:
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
