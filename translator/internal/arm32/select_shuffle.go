package arm32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// This file implements risc.Shuffler. A look-up in a table of bytes makes one half at a time.

func (s *selector) Broadcast(t ir.Type, scalar mir.Reg) mir.Reg {
	if t.IsInt() {
		return s.Lanes(opSplatInt, risc.LaneBytes(t), scalar, 0)
	}
	return s.splat(risc.LaneBytes(t), scalar, 0)
}

func (s *selector) LookUp(table, indices mir.Reg) mir.Reg {
	return s.lookUpHigh(opSetLookedUp, s.Lanes(opLookUp, 16, table, indices), table, indices)
}

func (s *selector) LookUpMore(r, table, indices mir.Reg) mir.Reg {
	return s.lookUpHigh(opLookUpMore, s.Ternary(mir.Vector, opLookUpMore, 16, r, table, indices), table, indices)
}

func (s *selector) lookUpHigh(op mir.Op, r, table, indices mir.Reg) mir.Reg {
	in := s.onHalves(op, 16, r, table, resultIsHigh|secondIsHigh)
	in.Use[2] = indices
	return in.Def
}

func (s *selector) Widen(size uint8, r mir.Reg, half uint8, signed bool) mir.Reg {
	return s.onHalves(risc.WithSign(opZeroExtend, signed), size, r, 0, half*firstIsHigh).Def
}

func (s *selector) splat(size uint8, r mir.Reg, lane int) mir.Reg {
	if size == 8 {
		return s.join(r, lane, r, lane)
	}
	return s.WithImm(mir.Vector, opSplatLane, size, r, 0, int32(lane))
}

// Permute does without vzip, vuzp and vtrn on two vectors, since those overwrite both.
func (s *selector) Permute(p lower.Permutation, a, b mir.Reg) mir.Reg {
	if p.Swaps {
		a, b = b, a
	}
	size := p.LaneBytes
	switch lanes := 16 / int(size); {
	case p.Kind == lower.Identity:
		return a
	case p.Kind == lower.Splat:
		return s.splat(size, a, p.N)
	case p.Kind == lower.Window:
		return s.WithImm(mir.Vector, opWindow, 1, a, b, int32(p.N)*int32(size))
	case p.Kind == lower.Reverse:
		return s.ReverseLanes(&laneOps, size, uint8(p.N), a)
	case p.Kind == lower.ReplaceLane:
		return s.moveLane(size, a, p.N, [...]mir.Reg{a, b}[p.From/lanes], p.From%lanes)
	case size == 8:
		return s.join(a, p.N, b, p.N)
	case p.Kind == lower.Unzip:
		return s.unzip(size, a, b, p.N)
	case p.Kind == lower.Zip && size == 4:
		return s.Lanes(opZipWords, size, s.join(a, p.N, b, p.N), 0)
	case p.Kind == lower.Zip:
		return s.Lanes(opZipHalves, size, s.join(a, p.N, b, p.N), 0)
	case p.N == 0:
		// A transposition shifts the lanes of one source into the pairs of the other.
		return s.WithImm(mir.Vector, opInsertLeft, 2*size, a, b, 8*int32(size))
	}
	return s.WithImm(mir.Vector, opInsertRight, 2*size, b, a, 8*int32(size))
}

// unzip has the even (0) or the odd (1) lanes of a, and then those of b.
func (s *selector) unzip(size uint8, a, b mir.Reg, parity int) mir.Reg {
	op, count := opEvenLanes, int32(0)
	if parity == 1 {
		op, count = opOddLanes, 8*int32(size)
	}
	both := s.onHalves(op+1, size, s.WithImm(mir.Vector, op, size, a, 0, count), b, resultIsHigh)
	both.SetImm(count)
	return both.Def
}

// moveLane is a vector with one lane replaced by a lane of another.
func (s *selector) moveLane(size uint8, vector mir.Reg, lane int, source mir.Reg, from int) mir.Reg {
	if size == 8 {
		return s.setHalf(vector, lane, source, from)
	}
	moved := s.WithImm(mir.Integer, opGetLane, size, source, 0, int32(from))
	return s.WithImm(mir.Vector, opSetLane, size, vector, moved, int32(lane))
}
