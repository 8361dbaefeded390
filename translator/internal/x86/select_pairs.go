package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Some instructions have two results: a word and a carry, or the two words of a product. The legalizer
// computes each result with an operation of its own:
//
//	low = add a, b; c = icmp ult low, a; high = add (add x, y), (zext c)   =>   add a, b; adc x, y
//
// When the second result is selected, its instruction redefines the first too, for all later uses. That
// usually leaves the first's own code dead.

// findNearby looks for an operation on a and b among the values just before v in the current block. It
// returns zero if there is none.
func (s *selector) findNearby(v ir.Value, op ir.Op, a, b ir.Value) ir.Value {
	const window = 8
	for w := v - 1; w > 0 && w+window >= v; w-- {
		in := &s.f.Insts[w]
		if in.Op != op || !s.isInBlock(w) {
			continue
		}
		if in.A == a && in.B == b || op != ir.Sub && in.A == b && in.B == a {
			return w
		}
	}
	return 0
}

// multiplyHigh is the upper word of a product. It also defines the lower word, if the IR computes that nearby.
func (s *selector) multiplyHigh(v ir.Value, in *ir.Inst) mir.Reg {
	a, b := s.reg(in.B), s.reg(in.A)
	low := s.findNearby(v, ir.Mul, in.A, in.B)
	multiply := mir.Inst{Op: opMul + mir.Op(in.Op-ir.UMulHigh), Size: sizeOf(in.Type), Use: [3]mir.Reg{1: b}}
	s.copyTo(rax, a)
	if low == 0 {
		s.emitConstrained(multiply, rax.Bit(), rdx.Bit(), rax.Bit())
	} else {
		s.emitConstrained(multiply, rax.Bit(), mir.SetOf(rax, rdx), 0)
		s.regs[low] = s.copyFrom(rax, mir.Integer)
	}
	return s.copyFrom(rdx, mir.Integer)
}

// isCarry reports whether v is the carry flag of a comparison as an integer, as between the words of a wide sum.
func (s *selector) isCarry(v ir.Value) bool {
	in := &s.f.Insts[v]
	if in.Op != ir.ZExt || !s.isInEBB(v) {
		return false
	}
	test := &s.f.Insts[in.A]
	return test.Op == ir.ICmp && test.Pred() == ir.ULT && s.f.Insts[test.A].Op != ir.Const
}

// withCarry adds a carry to x with adc, or subtracts it with sbb. If x is itself such a sum or difference,
// the one instruction does both.
func (s *selector) withCarry(in *ir.Inst, x, carry ir.Value) mir.Reg {
	op := opAdc
	if in.Op == ir.Sub {
		op = opSbb
	}
	upper := mir.Inst{Op: immediateForm(op), Size: aluSize(in.Type)}
	upper.SetCond(ifBelow)
	if inner := &s.f.Insts[x]; inner.Op == in.Op && s.isInBlock(x) {
		if imm, isImmediate := s.immediate(inner.B); isImmediate {
			upper.SetImm(imm)
		} else {
			upper.Op = op
			upper.Use[1] = s.reg(inner.B)
		}
		x = inner.A
	}
	upper.Use[0] = s.reg(x)
	s.setCarry(s.f.Insts[carry].A)
	return s.emitDef(mir.Integer, upper)
}

// setCarry sets the carry flag to an unsigned "less than". It uses the add or sub whose carry that is, if
// there is one, and otherwise a cmp.
func (s *selector) setCarry(less ir.Value) {
	test := &s.f.Insts[less]
	op := opSubFlags
	lower := s.findNearby(less, ir.Sub, test.A, test.B)
	sum := &s.f.Insts[test.A]
	if sum.Op == ir.Add && (sum.A == test.B || sum.B == test.B) && s.isInBlock(test.A) {
		op = opAddFlags
		lower = test.A
	}
	if in := &s.f.Insts[lower]; in.Type == s.word && s.f.Insts[in.B].Op != ir.Const {
		s.regs[lower] = s.alu(op, s.wordBytes, s.reg(in.A), s.reg(in.B))
	} else {
		s.compare(test)
	}
}

// checkOverflow repeats an operation to set the overflow flag.
func (s *selector) checkOverflow(in *ir.Inst) condition {
	size := sizeOf(s.f.TypeOf(in.A))
	a, b := s.reg(in.A), s.reg(in.B)
	if in.Op == ir.SubOverflows {
		s.setFlags(opCmp, size, a, b)
	} else {
		s.alu(opAddFlags+mir.Op(in.Op-ir.AddOverflows), size, a, b)
	}
	return ifOverflow
}
