package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// This file implements risc.Shuffler.

func (s *selector) Broadcast(t ir.Type, scalar mir.Reg) mir.Reg {
	if t.IsInt() {
		return s.Lanes(opDupInt, risc.LaneBytes(t), scalar, 0)
	}
	return s.Lanes(opDupLane, risc.LaneBytes(t), scalar, 0)
}

func (s *selector) Widen(size uint8, r mir.Reg, half uint8, signed bool) mir.Reg {
	return s.onHalf(risc.WithSign(opUshll, signed), size, r, 0, half)
}

func (s *selector) LookUp(table, indices mir.Reg) mir.Reg { return s.Lanes(opTbl, 1, table, indices) }

func (s *selector) LookUpMore(r, table, indices mir.Reg) mir.Reg {
	return s.Ternary(mir.Vector, opTbx, 1, r, table, indices)
}

func (s *selector) Permute(p lower.Permutation, a, b mir.Reg) mir.Reg {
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
