package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// A shuffle that no one instruction does is a look-up in a table of bytes.

func (s *selector) shuffle(in *ir.Inst) mir.Reg {
	m, a, b := s.MaskOf(in)
	size := risc.LaneBytes(in.Type)
	if scalar, _ := s.InsertedAt(a, 0); scalar != 0 && m.IsSplatOf(0) {
		if in.Type.IsInt() {
			return s.Lanes(opDupInt, size, s.Reg(scalar), 0)
		}
		return s.Lanes(opDupLane, size, s.Reg(scalar), 0)
	}
	first := s.Reg(a)
	if half, signed, ok := s.MatchWidening(&m, a, b); ok {
		return s.onHalf(risc.WithSign(opUshll, signed), size, first, 0, half)
	}
	second := first
	if a == b {
		m.MergeSources()
	} else {
		second = s.Reg(b)
	}
	if p := m.AsPermutation(a == b); p.Kind != lower.NoPermutation {
		return s.permute(p, first, second)
	}
	// An index beyond the table gives zero, or with tbx leaves the byte as it is.
	r := s.Lanes(opTbl, 1, first, s.VectorConstant(m.Bytes()))
	if a == b {
		return r
	}
	swapped := m.Swapped()
	return s.Ternary(mir.Vector, opTbx, 1, r, second, s.VectorConstant(swapped.Bytes()))
}

func (s *selector) permute(p lower.Permutation, a, b mir.Reg) mir.Reg {
	if p.Swaps {
		a, b = b, a
	}
	size := p.LaneBytes
	switch lanes := 16 / int(size); p.Kind {
	case lower.Identity:
		return a
	case lower.Splat:
		return s.WithImm(mir.Vector, opDupLane, size, a, 0, int32(p.N))
	case lower.Window:
		return s.WithImm(mir.Vector, opExt, 1, a, b, int32(p.N)*int32(size))
	case lower.Reverse:
		return s.ReverseLanes(&laneOps, size, uint8(p.N), a)
	case lower.ReplaceLane:
		return s.moveLane(size, a, int32(p.N), [...]mir.Reg{a, b}[p.From/lanes], uint8(p.From%lanes))
	}
	return s.Lanes(permutationOps[p.Kind]+mir.Op(p.N), size, a, b)
}
