package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// This file has the instructions with two results. lower/pairs.go has the method.

// multiplyHigh is the upper word of a product. It also defines the lower word, if the IR has computed that.
func (s *selector) multiplyHigh(in *ir.Inst) mir.Reg {
	a, b := s.Reg(in.B), s.Reg(in.A)
	low := s.FindSibling(ir.Mul, in.A, in.B)
	multiply := mir.Inst{Op: opMul + mir.Op(in.Op-ir.UMulHigh), Size: lower.SizeOf(in.Type), Use: [3]mir.Reg{1: b}}
	s.CopyTo(rax, a)
	if low == 0 {
		s.EmitConstrained(multiply, rax.Bit(), rdx.Bit(), rax.Bit())
	} else {
		s.EmitConstrained(multiply, rax.Bit(), mir.SetOf(rax, rdx), 0)
		s.Regs[low] = s.CopyFrom(rax, mir.Integer)
	}
	return s.CopyFrom(rdx, mir.Integer)
}

// withCarry selects adc or sbb. The carry flag comes from the add or sub of the low words, or else from a cmp.
func (s *selector) withCarry(in *ir.Inst, c lower.Carry) mir.Reg {
	op := opAdc
	if in.Op == ir.Sub {
		op = opSbb
	}
	upper := mir.Inst{Op: immediateForm(op), Size: lower.ALUSize(in.Type)}
	upper.SetCond(ifBelow)
	if imm, isImmediate := s.Immediate(c.Y); isImmediate || c.Y == 0 {
		upper.SetImm(imm)
	} else {
		upper.Op = op
		upper.Use[1] = s.Reg(c.Y)
	}
	upper.Use[0] = s.Reg(c.X)
	switch low := &s.F.Insts[c.Low]; {
	case c.Low == 0 || s.F.Insts[low.B].Op == ir.Const:
		less := ir.MakeCompare(ir.ICmp, ir.ULT, ir.I1, c.Lesser, c.Greater)
		s.compare(&less)
	case low.Op == ir.Add:
		s.Regs[c.Low] = s.alu(opAddFlags, s.wordBytes, s.Reg(low.A), s.Reg(low.B))
	default:
		s.Regs[c.Low] = s.alu(opSubFlags, s.wordBytes, s.Reg(low.A), s.Reg(low.B))
	}
	return s.EmitDef(mir.Integer, upper)
}

// checkOverflow repeats an operation to set the overflow flag.
func (s *selector) checkOverflow(in *ir.Inst) condition {
	size := lower.SizeOf(s.F.TypeOf(in.A))
	a, b := s.Reg(in.A), s.Reg(in.B)
	if in.Op == ir.SubOverflows {
		s.setFlags(opCmp, size, a, b)
	} else {
		s.alu(opAddFlags+mir.Op(in.Op-ir.AddOverflows), size, a, b)
	}
	return ifOverflow
}
