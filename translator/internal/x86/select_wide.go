package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Nearly every instruction on 256 bits does to each half what its form for 128 bits does. So the selector has one
// sequence for both sizes, and a mode, wide, that decides which form sse emits. AVX has that form only for
// floats and for logic. Without AVX2, any other is done on each half.

const (
	halfBytes = 16
	wideBytes = 32
)

func isWide(t ir.Type) bool { return t.IsVector() && t.TotalBits() == 8*wideBytes }

// wideIf is the Size of a vector instruction that is wide or not.
func wideIf(isWide bool) uint8 {
	if isWide {
		return wideBytes
	}
	return 0
}

// vectorSize is the Size of an instruction on a float or a vector.
func vectorSize(t ir.Type) uint8 { return wideIf(isWide(t)) }

// useWide sets the mode, and returns the one before, for the caller to restore.
func (s *selector) useWide(wide bool) (was bool) {
	was, s.wide = s.wide, wide
	return was
}

// vectorBytes is the size of the vectors of the mode.
func (s *selector) vectorBytes() int { return max(halfBytes, int(wideIf(s.wide))) }

// vectorClass is the class of the vectors of the mode.
func (s *selector) vectorClass() mir.RegClass {
	if s.wide {
		return mir.Wide
	}
	return mir.Vector
}

// splitsIntegers reports whether operations on integers are done on each half.
func (s *selector) splitsIntegers() bool { return s.wide && !s.features.Has(cpu.AVX2) }

// wideOperation is sseImm for 256 bits.
func (s *selector) wideOperation(op mir.Op, a, b mir.Reg, imm int32) mir.Reg {
	if s.splitsIntegers() {
		inAVX := floatTwin(op)
		if inAVX == mir.Nop {
			sharesCount := op >= opPsllw && op <= opPsrad
			return s.inHalves(func(h int) mir.Reg {
				if sharesCount {
					return s.sseImm(op, s.half(a, h), b, imm)
				}
				first := s.half(a, h)
				if b == a {
					return s.sseImm(op, first, first, imm)
				}
				return s.sseImm(op, first, s.half(b, h), imm)
			})
		}
		op = inAVX
	}
	in := mir.Inst{Op: op, Size: wideBytes, Use: [3]mir.Reg{a, b}}
	in.SetImm(imm)
	if isUnpack := op >= opPunpcklbw && op <= opPunpckhqdq || op >= opUnpcklps && op <= opUnpckhpd; isUnpack {
		for earlier := range s.recentInsts {
			if earlier.Computes(&in) {
				return earlier.Def
			}
		}
	}
	return s.EmitDef(mir.Wide, in)
}

// recentInsts yields the latest instructions since the last label, the newest first.
func (s *selector) recentInsts(yield func(*mir.Inst) bool) {
	const window = 64
	insts := s.Out.Insts
	for i := len(insts) - 1; i >= max(len(insts)-window, 0) && !insts[i].IsLabel(); i-- {
		if !yield(&insts[i]) {
			return
		}
	}
}

// floatTwin is an operation with the same result whose wide form needs only AVX, or Nop.
func floatTwin(op mir.Op) mir.Op {
	switch op {
	case opPand, opPandn, opPor, opPxor:
		return op - opPand + opAndps
	case opPunpckldq, opPunpcklqdq:
		return op - opPunpckldq + opUnpcklps
	case opPunpckhdq, opPunpckhqdq:
		return op - opPunpckhdq + opUnpckhps
	case opPshufd:
		return opVpermilpsImm
	case opShufps, opShufpd, opBlendps, opVperm2f128, opVinsertf128, opClear:
		return op
	}
	if op < opPand {
		return op
	}
	return mir.Nop
}

// inHalves makes a wide vector of two halves, which it selects in the narrow mode.
func (s *selector) inHalves(half func(h int) mir.Reg) mir.Reg {
	defer s.useWide(s.useWide(false))
	low := half(0)
	return s.concatenate(low, half(1))
}

// concatenate makes a wide vector of the low halves of two registers.
func (s *selector) concatenate(low, high mir.Reg) mir.Reg {
	in := s.AddDef(mir.Wide, opVinsertf128, wideBytes)
	in.Use[0], in.Use[1] = low, high
	in.SetImm(1)
	return in.Def
}

// zeroExtend makes a wide vector of the low half of a register, and zeros.
func (s *selector) zeroExtend(low mir.Reg) mir.Reg {
	return s.EmitDef(mir.Wide, mir.Inst{Op: opMovaps, Use: [3]mir.Reg{1: low}})
}

// half is a register whose low half is the low (0) or high (1) half of r. It looks back a little for how r was made,
// so that a chain of operations on halves stays on them.
func (s *selector) half(r mir.Reg, h int) mir.Reg {
	if r == 0 || r == s.zeroSource {
		return r
	}
	for in := range s.recentInsts {
		switch {
		case in.Op == opVinsertf128 && in.Def == r && in.Imm() == 1:
			return in.Use[h]
		case in.Op == opVextractf128 && in.Use[0] == r && h == 1:
			return in.Def
		}
	}
	if h == 0 {
		return r
	}
	in := s.AddDef(mir.Vector, opVextractf128, wideBytes)
	in.Use[0] = r
	in.SetImm(1)
	return in.Def
}
