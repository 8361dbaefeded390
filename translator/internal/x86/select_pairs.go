package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file has the instructions that give two results: a word and a carry, or two words. The
// legalizer computes each by itself. When the second is selected, its instruction takes over the
// first's later uses too, which as a rule leaves the first's own code dead.

// twin is an operation on a and b that was made just before v, in the block at hand, or zero.
func (s *selector) twin(v ir.Value, op ir.Op, a, b ir.Value) ir.Value {
	const searched = 8
	for w := v - 1; w > 0 && w+searched >= v; w-- {
		in := &s.f.Insts[w]
		if in.Op == op && s.regs[w] >= s.blockStart && (in.A == a && in.B == b || op != ir.Sub && in.A == b && in.B == a) {
			return w
		}
	}
	return 0
}

func (s *selector) multiplyHigh(v ir.Value, in *ir.Inst) mir.Reg {
	a, b, low := s.reg(in.B), s.reg(in.A), s.twin(v, ir.Mul, in.A, in.B)
	multiply := mir.Inst{Op: opMul + mir.Op(in.Op-ir.UMulHigh), Size: sizeOf(in.Type), Use: [3]mir.Reg{1: b}}
	s.copyTo(rax, a)
	if low == 0 {
		s.constrained(multiply, rax.Bit(), rdx.Bit(), rax.Bit())
	} else {
		s.constrained(multiply, rax.Bit(), mir.SetOf(rax, rdx), 0)
		s.regs[low] = s.copyFrom(rax, mir.Integer)
	}
	return s.copyFrom(rdx, mir.Integer)
}

// isCarry reports whether v is 1 exactly if a comparison sets the carry flag, as between the words of a wide sum.
func (s *selector) isCarry(v ir.Value) bool {
	in := &s.f.Insts[v]
	if in.Op != ir.ZExt || !s.isRecent(v) {
		return false
	}
	test := &s.f.Insts[in.A]
	return test.Op == ir.ICmp && test.Pred() == ir.ULT && s.f.Insts[test.A].Op != ir.Const
}

// withCarry adds a carry to x, or subtracts it. If x is itself such a sum or difference, one instruction does both.
func (s *selector) withCarry(in *ir.Inst, x, carry ir.Value) mir.Reg {
	upper := mir.Inst{Op: opAdcImm + 2*mir.Op(in.Op-ir.Add), Size: workSize(in.Type)}
	upper.SetCond(ifBelow)
	if both := &s.f.Insts[x]; both.Op == in.Op && s.regs[x] >= s.blockStart {
		if imm, isImmediate := s.immediate(both.B); isImmediate {
			upper.SetImm(imm)
		} else {
			upper.Op--
			upper.Use[1] = s.reg(both.B)
		}
		x = both.A
	}
	upper.Use[0] = s.reg(x)
	s.setCarry(s.f.Insts[carry].A)
	return s.define(mir.Integer, upper)
}

// setCarry sets the flag for an unsigned "less than", by the sum or the difference that it is about if there is one.
func (s *selector) setCarry(less ir.Value) {
	test := &s.f.Insts[less]
	op, lower := opSubFlags, s.twin(less, ir.Sub, test.A, test.B)
	if sum := &s.f.Insts[test.A]; sum.Op == ir.Add && (sum.A == test.B || sum.B == test.B) && s.regs[test.A] >= s.blockStart {
		op, lower = opAddFlags, test.A
	}
	if in := &s.f.Insts[lower]; in.Type == s.word && s.f.Insts[in.B].Op != ir.Const {
		s.regs[lower] = s.apply(op, s.wordBytes, s.reg(in.A), s.reg(in.B))
	} else {
		s.compare(test)
	}
}

// checkOverflow does the operation again, for its flags.
func (s *selector) checkOverflow(in *ir.Inst) condition {
	size, a, b := sizeOf(s.f.TypeOf(in.A)), s.reg(in.A), s.reg(in.B)
	if in.Op == ir.SubOverflows {
		s.setFlags(opCmp, size, a, b)
	} else {
		s.apply(opAddFlags+mir.Op(in.Op-ir.AddOverflows), size, a, b)
	}
	return ifOverflow
}
