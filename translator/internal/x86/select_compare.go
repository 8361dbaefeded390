package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// conditions maps a predicate to its condition code. ucomiss sets the flags as an unsigned comparison does,
// and all of zero, parity and carry for unordered operands. The float predicates that are missing here
// need their operands swapped, or more than one condition.
var conditions = [...]condition{
	ir.FOGT: ifAbove, ir.FOGE: ifAboveOrEqual, ir.FONE: ifNotEqual, ir.FORD: ifNoParity,
	ir.FUNO: ifParity, ir.FUEQ: ifEqual, ir.FULT: ifBelow, ir.FULE: ifBelowOrEqual,
	ir.EQ: ifEqual, ir.NE: ifNotEqual, ir.UGT: ifAbove, ir.UGE: ifAboveOrEqual, ir.ULT: ifBelow, ir.ULE: ifBelowOrEqual,
	ir.SGT: ifGreater, ir.SGE: ifGreaterOrEqual, ir.SLT: ifLess, ir.SLE: ifLessOrEqual,
}

// hasCondition reports whether one condition code decides a predicate.
func hasCondition(p ir.Pred) bool {
	return p != ir.FFalse && p != ir.FTrue && p != ir.FOEQ && p != ir.FUNE
}

// comparison computes an ICmp or FCmp into a register.
func (s *selector) comparison(in *ir.Inst) mir.Reg {
	switch p := in.Pred(); {
	case in.Type.IsVector():
		return s.vectorComparison(in)
	case hasCondition(p):
		return s.setcc(s.compare(in))
	case p == ir.FFalse:
		return s.intConstant(0)
	case p == ir.FTrue:
		return s.intConstant(1)
	default:
		s.compareFloats(in.A, in.B)
		return s.floatEquality(p == ir.FOEQ)
	}
}

// floatEquality reads the flags of a float comparison for "ordered and equal", or for its opposite.
func (s *selector) floatEquality(equal bool) mir.Reg {
	if equal {
		return s.alu(opAnd, 4, s.setcc(ifEqual), s.setcc(ifNoParity))
	}
	return s.alu(opOr, 4, s.setcc(ifNotEqual), s.setcc(ifParity))
}

func (s *selector) setcc(c condition) mir.Reg {
	in := s.AddDef(mir.Integer, opSet, 0)
	in.SetCond(c)
	return in.Def
}

func (s *selector) setFlags(op mir.Op, size uint8, a, b mir.Reg) *mir.Inst {
	in := s.Out.Add(op, size)
	in.Use[0], in.Use[1] = a, b
	return in
}

// compare sets the flags for a comparison of scalars, and returns the condition under which it holds.
func (s *selector) compare(in *ir.Inst) condition {
	p := in.Pred()
	a, b := in.A, in.B
	if in.Op == ir.FCmp {
		if conditions[p] == 0 {
			p = p.Swapped()
			a, b = b, a
		}
		s.compareFloats(a, b)
		return conditions[p]
	}
	t := s.F.TypeOf(a)
	if t == ir.I1 && p.IsSigned() {
		p = p.Unsigned().Swapped() // true is -1
	}
	if s.F.Insts[a].Op == ir.Const {
		p = p.Swapped()
		a, b = b, a
	}
	if imm, ok := s.Immediate(b); ok {
		if imm == 0 && s.F.Insts[a].Op == ir.SignBits && (p == ir.EQ || p == ir.NE) && s.testWholeVector(a) {
			return conditions[p]
		}
		if holds, isTest := s.retestBits(p, a, imm); isTest {
			return holds
		}
		s.compareImmediate(lower.SizeOf(t), s.Reg(a), imm)
	} else {
		s.setFlags(opCmp, lower.SizeOf(t), s.Reg(a), s.Reg(b))
	}
	return conditions[p]
}

func (s *selector) compareImmediate(size uint8, r mir.Reg, imm int32) {
	if imm == 0 {
		s.setFlags(opTest, size, r, r)
	} else {
		s.setFlags(opCmpImm, size, 0, r).SetImm(imm)
	}
}

func (s *selector) compareFloats(a, b ir.Value) {
	t := s.F.TypeOf(a)
	x, y := s.Reg(a), s.Reg(b)
	if t == ir.F80 {
		s.Emit(onX87(opCompareX87, opFucompi, x, y))
	} else {
		s.setFlags(opUcomiss+floatVariant(t), 0, x, y)
	}
}

// testBool sets the flags for an i1, and returns the condition under which it is true.
func (s *selector) testBool(v ir.Value) condition {
	in := &s.F.Insts[v]
	isComparison := in.Op == ir.ICmp || in.Op == ir.FCmp
	switch last := &s.Out.Insts[len(s.Out.Insts)-1]; {
	case in.Op == ir.ICmp && last.Op == opSet && last.Def == s.Regs[v]:
		return last.Cond() // the flags are still those that it was made from
	case isComparison && hasCondition(in.Pred()) && s.CanRecompare(v):
		return s.compare(in)
	case in.Op >= ir.AddOverflows && in.Op <= ir.MulOverflows && s.IsInEBB(v):
		return s.checkOverflow(in)
	case s.IsPairComparison(v):
		return s.comparePairs(in)
	}
	s.compareImmediate(1, s.Reg(v), 0)
	return ifNotEqual
}

// comparePairs uses cmp and sbb.
func (s *selector) comparePairs(in *ir.Inst) condition {
	p, low, high := s.PairOperands(in)
	s.setFlags(opCmp, s.wordBytes, low[0], low[1])
	sbb := s.AddDef(mir.Integer, opSbb, s.wordBytes)
	sbb.Use[0], sbb.Use[1] = high[0], high[1]
	sbb.SetCond(ifBelow)
	return conditions[p]
}

// Test implements lower.Branches.
func (s *selector) Test(v ir.Value) lower.Condition {
	in := &s.F.Insts[v]
	isFloatEquality := in.Op == ir.FCmp && (in.Pred() == ir.FOEQ || in.Pred() == ir.FUNE)
	if !s.Optimizes || !isFloatEquality || !s.CanRecompare(v) {
		return onFlags(s.testBool(v))
	}
	s.compareFloats(in.A, in.B)
	if in.Pred() == ir.FUNE {
		return onFlags(ifUnorderedOrUnequal)
	}
	return onFlags(ifOrderedEqual)
}

func onFlags(c condition) lower.Condition { return lower.Condition{Code: c} }
