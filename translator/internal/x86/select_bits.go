package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// This file selects the instructions on bits that BMI 1 and 2 add, and the shifts of pairs.

// bitManipulation selects an And or a Xor together with the computation of an operand, or returns zero.
func (s *selector) bitManipulation(in *ir.Inst) mir.Reg {
	if in.Op != ir.And && in.Op != ir.Xor || in.Type.Bits() < 32 {
		return 0
	}
	size := lower.SizeOf(in.Type)
	for _, pair := range [...][2]ir.Value{{in.A, in.B}, {in.B, in.A}} {
		x, mask := pair[0], &s.F.Insts[pair[1]]
		if !s.IsInBlock(pair[1]) {
			continue
		}
		isDecrement := mask.Op == ir.Add && s.isMinusOne(mask.B)
		isInverse := mask.Op == ir.Xor && s.isMinusOne(mask.B)
		switch {
		case isDecrement && mask.A == x && in.Op == ir.Xor:
			return s.alu(opBlsmsk, size, 0, s.Reg(x))
		case in.Op == ir.Xor:
		case isDecrement && mask.A == x:
			return s.alu(opBlsr, size, 0, s.Reg(x))
		case mask.Op == ir.Sub && s.IsConstant(mask.A, 0) && mask.B == x:
			return s.alu(opBlsi, size, 0, s.Reg(x))
		case isDecrement && s.isShiftOf(mask.A, 1), isInverse && s.isShiftOf(mask.A, -1):
			return s.alu(opBzhi, size, s.Reg(s.F.Insts[mask.A].B), s.Reg(x))
		case isInverse && s.F.Insts[x].Op != ir.Const:
			return s.alu(opAndn, size, s.Reg(mask.A), s.Reg(x))
		}
	}
	return 0
}

func (s *selector) isMinusOne(v ir.Value) bool {
	return s.F.Insts[v].Op == ir.Const && s.F.Insts[v].Signed() == -1
}

// isShiftOf reports whether v shifts a constant left, so that bzhi can make the mask below it.
func (s *selector) isShiftOf(v ir.Value, constant int64) bool {
	in := &s.F.Insts[v]
	if in.Op != ir.Shl || !s.features.Has(cpu.BMI2) || !s.IsInBlock(v) {
		return false
	}
	return s.F.Insts[in.A].Op == ir.Const && s.F.Insts[in.A].Signed() == constant
}

// shiftWithBMI2 selects a shift that takes its count in any register, or a rotation that needs no copy. It returns
// zero for any other.
func (s *selector) shiftWithBMI2(in *ir.Inst, size uint8, a mir.Reg) mir.Reg {
	count := &s.F.Insts[in.B]
	isRotation := in.Op == ir.RotateLeft || in.Op == ir.RotateRight
	switch {
	case size < 4 || isRotation != (count.Op == ir.Const):
		return 0
	case !isRotation:
		op := [...]mir.Op{opShlx, opShrx, opSarx}[in.Op-ir.Shl]
		return s.alu(op, size, s.ShiftCount(in.B, in.Type.Bits()), a)
	}
	by := int32(count.Bits32())
	if in.Op == ir.RotateLeft {
		by = -by
	}
	rotate := s.AddDef(mir.Integer, opRorx, size)
	rotate.Use[1] = a
	rotate.SetImm(by & int32(in.Type.Bits()-1))
	return rotate.Def
}

// shiftPair selects shld or shrd.
func (s *selector) shiftPair(in *ir.Inst) mir.Reg {
	variant := mir.Op(in.Op - ir.ShlPair)
	shift := mir.Inst{Op: opShldImm + variant, Size: lower.SizeOf(in.Type)}
	shift.Use[variant], shift.Use[1-variant] = s.Reg(in.A), s.Reg(in.B)
	if count := &s.F.Insts[in.C]; count.Op == ir.Const {
		shift.SetImm(int32(count.Bits32()) & int32(in.Type.Bits()-1))
		return s.EmitDef(mir.Integer, shift)
	}
	s.CopyTo(rcx, s.ShiftCount(in.C, in.Type.Bits()))
	shift.Op = opShld + variant
	shift.Def = s.Out.NewReg(mir.Integer)
	s.EmitConstrained(shift, rcx.Bit(), 0, 0)
	return shift.Def
}
