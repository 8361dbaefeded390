package arm32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
)

// Only comparisons set the flags, so constants may be made between one and its user. But the address of a thread-local
// variable may be a call, and so all operands are fetched first.

// Compare implements risc.Operations.
func (s *selector) Compare(in *ir.Inst) mir.Reg {
	switch p := in.Pred(); {
	case nzcv.Decides(p):
		return s.SetIf(s.compare(in))
	case p == ir.FFalse:
		return s.constant(0)
	case p == ir.FTrue:
		return s.constant(1)
	}
	first, second := nzcv.Either(in.Pred())
	s.compare(in)
	return s.moveIf(opMovIf, second, s.SetIf(first), operand{imm: 1})
}

// SetIf implements risc.Arithmetic.
func (s *selector) SetIf(c condition) mir.Reg {
	in := s.Operation(mir.Integer, opSetIf, wordBytes, 0, 0)
	in.SetCond(c)
	return in.Def
}

// moveIf is what an operation makes of the replacement if a condition holds, and otherwise the old value.
func (s *selector) moveIf(op mir.Op, c condition, old mir.Reg, replacement operand) mir.Reg {
	r := s.apply(op, old, replacement)
	s.Out.Insts[len(s.Out.Insts)-1].SetCond(c)
	return r
}

// compare sets the flags for a comparison, and returns the condition under which it holds.
func (s *selector) compare(in *ir.Inst) condition {
	if in.Op == ir.ICmp {
		return s.compareInts(in.Pred(), in.A, in.B)
	}
	s.CompareFloats(in, opFcmp, opFcmpZero)
	return nzcv.For[in.Pred()]
}

func (s *selector) compareInts(p ir.Pred, a, b ir.Value) condition {
	p, a, b = s.ConstantLast(p, a, b)
	constant := &s.F.Insts[b]
	if constant.Op != ir.Const {
		s.Effect(opCmp, wordBytes, s.Extended(a, p.IsSigned(), wordBytes), s.Extended(b, p.IsSigned(), wordBytes))
		return nzcv.For[p]
	}
	n := int64(constant.Bits32())
	if p.IsSigned() {
		n = constant.Signed()
	}
	if mask, ok := s.AndMask(a); ok && n == 0 && p <= ir.NE && isImmediate(int32(mask)) {
		s.test(opTst, s.Reg(s.F.Insts[a].A), operand{imm: int32(mask)})
		return nzcv.For[p]
	}
	return s.CompareWith(p, wordBytes, s.Extended(a, p.IsSigned(), wordBytes), n).Code
}

// CompareWith implements lower.Branches.
func (s *selector) CompareWith(p ir.Pred, _ uint8, r mir.Reg, n int64) lower.Condition {
	switch n := int32(n); {
	case isImmediate(n):
		s.test(opCmp, r, operand{imm: n})
	case isImmediate(-n):
		s.test(opCmn, r, operand{imm: -n})
	default:
		s.test(opCmp, r, operand{r: s.constant(n)})
	}
	return lower.Condition{Code: nzcv.For[p]}
}

// testBool sets the flags for an i1, and returns the condition under which it is true.
func (s *selector) testBool(v ir.Value) condition {
	switch in := &s.F.Insts[v]; {
	case s.IsPairComparison(v):
		p, low, high := s.PairOperands(in)
		s.Effect(opCmp, wordBytes, low[0], low[1])
		s.alu(opSbcs, high[0], high[1])
		return nzcv.For[p]
	case (in.Op == ir.ICmp || in.Op == ir.FCmp) && nzcv.Decides(in.Pred()) && s.CanRecompare(v):
		return s.compare(in)
	case in.Op == ir.Trunc && s.IsInEBB(v):
		s.test(opTst, s.Reg(in.A), operand{imm: 1})
	default:
		s.test(opCmp, s.Reg(v), operand{})
	}
	return nzcv.NotEqual
}

// Test implements lower.Branches.
func (s *selector) Test(v ir.Value) lower.Condition { return lower.Condition{Code: s.testBool(v)} }

// TestBit implements lower.Branches.
func (s *selector) TestBit(mask int64, index mir.Reg) lower.Condition {
	s.test(opTst, s.alu(opLsr, s.constant(int32(mask)), index), operand{imm: 1})
	return lower.Condition{Code: nzcv.NotEqual}
}

// TableEntry implements lower.Branches.
func (s *selector) TableEntry(table mir.LabelID, index mir.Reg) mir.Reg {
	base := s.FixedAddress(mir.Address{Mode: mir.AtLabel, Ref: mir.Ref(table)})
	return s.alu(opAdd, base, s.Load(ir.I32, mir.Indexed(base, index, 2), false))
}

// JumpTo implements lower.Branches.
func (s *selector) JumpTo(address mir.Reg) { s.Effect(opBx, wordBytes, address, 0) }

// Choose implements risc.Operations. It overwrites one operand with the other, if the condition calls for that.
func (s *selector) Choose(in *ir.Inst) mir.Reg {
	switch {
	case in.Type == ir.I1 && s.IsConstant(in.C, 0):
		return s.alu(opAnd, s.Reg(in.A), s.Reg(in.B))
	case in.Type == ir.I1 && s.IsConstant(in.B, 1):
		return s.alu(opOrr, s.Reg(in.A), s.Reg(in.C))
	case in.Type.IsFloat():
		then, otherwise := s.Reg(in.B), s.Reg(in.C)
		c := s.testBool(in.A)
		move := s.Operation(mir.Float, opFmovIf, lower.SizeOf(in.Type), otherwise, then)
		move.SetCond(c)
		return move.Def
	}
	// A constant is the better one to move, since it may be an immediate.
	kept, moved := in.C, in.B
	isInverted := s.F.Insts[kept].Op == ir.Const && s.F.Insts[moved].Op != ir.Const
	if isInverted {
		kept, moved = moved, kept
	}
	op, replacement := opMvnIf, operand{}
	if n, ok := s.Immediate(moved); ok && isImmediate(^n) {
		replacement.imm = ^n
	} else {
		op, replacement = opMovIf, s.operandOf(moved)
	}
	old := s.Reg(kept)
	c := s.testBool(in.A)
	if isInverted {
		c = c.Inverse()
	}
	return s.moveIf(op, c, old, replacement)
}
