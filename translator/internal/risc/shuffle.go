package risc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A Shuffler has a machine's ways of moving lanes, from the cheapest.
type Shuffler interface {
	// Broadcast puts a scalar in each lane of a vector of the type.
	Broadcast(t ir.Type, scalar mir.Reg) mir.Reg
	// Widen doubles the size of the lanes in one half of a vector.
	Widen(size uint8, r mir.Reg, half uint8, signed bool) mir.Reg
	Permute(p lower.Permutation, a, b mir.Reg) mir.Reg
	// LookUp picks bytes of a table. An index beyond that gives zero, and with LookUpMore the byte of r.
	LookUp(table, indices mir.Reg) mir.Reg
	LookUpMore(r, table, indices mir.Reg) mir.Reg
}

// Shuffle selects one for NEON.
func (s *Selector) Shuffle(machine Shuffler, in *ir.Inst) mir.Reg {
	m, a, b := s.MaskOf(in)
	if scalar, _ := s.InsertedAt(a, 0); scalar != 0 && m.IsSplatOf(0) {
		return machine.Broadcast(in.Type, s.Reg(scalar))
	}
	first := s.Reg(a)
	if half, signed, ok := s.MatchWidening(&m, a, b); ok {
		return machine.Widen(LaneBytes(in.Type), first, half, signed)
	}
	second := first
	if a == b {
		m.MergeSources()
	} else {
		second = s.Reg(b)
	}
	if p := m.AsPermutation(a == b); p.Kind != lower.NoPermutation {
		return machine.Permute(p, first, second)
	}
	r := machine.LookUp(first, s.target.VectorConstant(m.Bytes()))
	if a == b {
		return r
	}
	swapped := m.Swapped()
	return machine.LookUpMore(r, second, s.target.VectorConstant(swapped.Bytes()))
}
