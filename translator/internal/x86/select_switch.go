package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// This file has the tests and jumps from which package lower builds a switch.

// CompareWith implements lower.Branches.
func (s *selector) CompareWith(p ir.Pred, size uint8, r mir.Reg, n int64) lower.Condition {
	if n == int64(int32(n)) || size == 4 {
		s.compareImmediate(size, r, int32(n))
	} else {
		s.setFlags(opCmp, size, r, s.intConstant(n))
	}
	return onFlags(conditions[p])
}

// Rebase implements lower.Branches.
func (s *selector) Rebase(size uint8, r mir.Reg, lowest int64) mir.Reg {
	switch {
	case lowest == 0:
		return s.alu(opLoad, size, 0, r)
	case -lowest == int64(int32(-lowest)) || size == 4:
		return s.leaSized(size, mir.Based(r).Plus(int32(-lowest)))
	}
	return s.alu(opSub, size, r, s.intConstant(lowest))
}

// TestBit implements lower.Branches.
func (s *selector) TestBit(mask int64, index mir.Reg) lower.Condition {
	if s.sandboxes {
		return s.testBitByShift(mask, index)
	}
	s.setFlags(opBt, s.wordBytes, index, s.intConstant(mask))
	return onFlags(ifBelow) // bt puts the bit in the carry flag
}

// TableEntry implements lower.Branches.
func (s *selector) TableEntry(table mir.LabelID, index mir.Reg) mir.Reg {
	if s.sandboxes {
		return s.sandboxTableEntry(table, index)
	}
	base := s.AddressOf(s.atCode(mir.AtLabel, table, 0))
	load := mir.Indexed(base, index, 2).Into(opMovsx32, s.wordBytes)
	if s.is32 {
		load.Op = opLoad
	}
	entry := s.EmitDef(mir.Integer, load)
	return s.alu(opAdd, s.wordBytes, entry, base)
}

// JumpTo implements lower.Branches.
func (s *selector) JumpTo(address mir.Reg) {
	s.Emit(mir.Inst{Op: opJumpIndirect, Use: [3]mir.Reg{1: address}})
}
