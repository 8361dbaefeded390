package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// Some instructions have two results: a word and a carry, or the two words of a product. The legalizer
// computes each result with an operation of its own:
//
//	low = add a, b; c = icmp ult low, a; high = add (add x, y), (zext c)   =>   add a, b; adc x, y
//
// When the second result is selected, its instruction redefines the first too, for all later uses. That
// usually leaves the first's own code dead.

// multiplyHigh is the upper word of a product. It also defines the lower word, if the IR computes that nearby.
func (s *selector) multiplyHigh(v ir.Value, in *ir.Inst) mir.Reg {
	a, b := s.Reg(in.B), s.Reg(in.A)
	low := s.FindNearby(v, ir.Mul, in.A, in.B)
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

// withCarry adds a carry to x with adc, or subtracts it with sbb. If x is itself such a sum or difference,
// the one instruction does both.
func (s *selector) withCarry(in *ir.Inst, x, carry ir.Value) mir.Reg {
	op := opAdc
	if in.Op == ir.Sub {
		op = opSbb
	}
	upper := mir.Inst{Op: immediateForm(op), Size: lower.ALUSize(in.Type)}
	upper.SetCond(ifBelow)
	if inner := &s.F.Insts[x]; inner.Op == in.Op && s.IsInBlock(x) {
		if imm, isImmediate := s.Immediate(inner.B); isImmediate {
			upper.SetImm(imm)
		} else {
			upper.Op = op
			upper.Use[1] = s.Reg(inner.B)
		}
		x = inner.A
	}
	upper.Use[0] = s.Reg(x)
	s.setCarry(s.F.Insts[carry].A)
	return s.EmitDef(mir.Integer, upper)
}

// setCarry sets the carry flag to an unsigned "less than". It uses the add or sub whose carry that is, if
// there is one, and otherwise a cmp.
func (s *selector) setCarry(less ir.Value) {
	test := &s.F.Insts[less]
	op := opSubFlags
	lowHalf := s.FindNearby(less, ir.Sub, test.A, test.B)
	sum := &s.F.Insts[test.A]
	if sum.Op == ir.Add && (sum.A == test.B || sum.B == test.B) && s.IsInBlock(test.A) {
		op = opAddFlags
		lowHalf = test.A
	}
	if in := &s.F.Insts[lowHalf]; in.Type == s.word && s.F.Insts[in.B].Op != ir.Const {
		s.Regs[lowHalf] = s.alu(op, s.wordBytes, s.Reg(in.A), s.Reg(in.B))
	} else {
		s.compare(test)
	}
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
