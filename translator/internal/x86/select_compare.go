package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// conditions gives the test for a predicate. ucomis sets the flags as an unsigned comparison
// does, and all of zero, parity and carry for unordered operands.
var conditions = [...]condition{
	ir.FOGT: ifAbove, ir.FOGE: ifAboveOrEqual, ir.FONE: ifNotEqual, ir.FORD: ifNoParity,
	ir.FUNO: ifParity, ir.FUEQ: ifEqual, ir.FULT: ifBelow, ir.FULE: ifBelowOrEqual,
	ir.EQ: ifEqual, ir.NE: ifNotEqual, ir.UGT: ifAbove, ir.UGE: ifAboveOrEqual, ir.ULT: ifBelow, ir.ULE: ifBelowOrEqual,
	ir.SGT: ifGreater, ir.SGE: ifGreaterOrEqual, ir.SLT: ifLess, ir.SLE: ifLessOrEqual,
}

// hasCondition reports whether one test of the flags decides a predicate.
func hasCondition(p ir.Pred) bool {
	return p != ir.FFalse && p != ir.FTrue && p != ir.FOEQ && p != ir.FUNE
}

func (s *selector) comparison(in *ir.Inst) mir.Reg {
	switch p := in.Pred(); {
	case in.Type.IsVector():
		return s.vectorComparison(in)
	case hasCondition(p):
		return s.setIf(s.compare(in))
	case p == ir.FFalse || p == ir.FTrue:
		return s.integer(int64(p & 1))
	default:
		s.compareFloats(in.A, in.B)
		return s.floatEquality(p == ir.FOEQ)
	}
}

// floatEquality reads the flags of a comparison for "ordered and equal", or for its opposite.
func (s *selector) floatEquality(equal bool) mir.Reg {
	if equal {
		return s.apply(opAnd, 4, s.setIf(ifEqual), s.setIf(ifNoParity))
	}
	return s.apply(opOr, 4, s.setIf(ifNotEqual), s.setIf(ifParity))
}

func (s *selector) setIf(c condition) mir.Reg {
	in := s.result(mir.Integer, opSet, 0)
	in.SetCond(c)
	return in.Def
}

func (s *selector) setFlags(op mir.Op, size uint8, a, b mir.Reg) *mir.Inst {
	in := s.out.Add(op, size)
	in.Use[0], in.Use[1] = a, b
	return in
}

func (s *selector) moveIf(c condition, t ir.Type, then, otherwise mir.Reg) mir.Reg {
	in := s.result(mir.Integer, opCmov, workSize(t))
	in.Use[0], in.Use[1] = otherwise, then
	in.SetCond(c)
	return in.Def
}

// compare sets the flags for a comparison of scalars, and gives the condition under which it holds.
func (s *selector) compare(in *ir.Inst) condition {
	p, a, b := in.Pred(), in.A, in.B
	if in.Op == ir.FCmp {
		if conditions[p] == 0 {
			p, a, b = p.Swapped(), b, a
		}
		s.compareFloats(a, b)
		return conditions[p]
	}
	t := s.f.TypeOf(a)
	if t == ir.I1 && p.IsSigned() {
		p = p.Unsigned().Swapped() // true is -1
	}
	if s.f.Insts[a].Op == ir.Const {
		p, a, b = p.Swapped(), b, a
	}
	if imm, ok := s.immediate(b); ok {
		s.compareImmediate(sizeOf(t), s.reg(a), imm)
	} else {
		s.setFlags(opCmp, sizeOf(t), s.reg(a), s.reg(b))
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
	t, x, y := s.f.TypeOf(a), s.reg(a), s.reg(b)
	if t != ir.F80 {
		s.setFlags(opUcomiss+floatVariant(t), 0, x, y)
		return
	}
	s.pushX87(y, t)
	s.pushX87(x, t)
	s.emit(mir.Inst{Op: opFucomi})
	s.emit(mir.Inst{Op: opFpop})
}

// canRepeat reports whether to compare again rather than keep the result. That takes no more
// registers if one operand is a constant.
func (s *selector) canRepeat(comparison ir.Value) bool {
	return s.isRecent(comparison) || s.optimizes && s.f.Insts[s.f.Insts[comparison].B].Op == ir.Const
}

// test sets the flags for an i1, and gives the condition under which it is true.
func (s *selector) test(v ir.Value) condition {
	in := &s.f.Insts[v]
	if (in.Op == ir.ICmp || in.Op == ir.FCmp && s.f.TypeOf(in.A) != ir.F80) && hasCondition(in.Pred()) && s.canRepeat(v) {
		return s.compare(in)
	}
	if in.Op >= ir.AddOverflows && in.Op <= ir.MulOverflows && s.isRecent(v) {
		return s.checkOverflow(in)
	}
	if s.optimizes && s.isRecent(v) && s.isPairComparison(in) {
		return s.comparePairs(&s.f.Insts[in.B], &s.f.Insts[in.C])
	}
	s.compareImmediate(1, s.reg(v), 0)
	return ifNotEqual
}

// isPairComparison knows how the legalizer orders integers of two words: by the low ones if the
// high ones are equal.
func (s *selector) isPairComparison(in *ir.Inst) bool {
	if in.Op != ir.Select {
		return false
	}
	equal, low, high := &s.f.Insts[in.A], &s.f.Insts[in.B], &s.f.Insts[in.C]
	return equal.Op == ir.ICmp && low.Op == ir.ICmp && high.Op == ir.ICmp && equal.Pred() == ir.EQ && equal.A == high.A && equal.B == high.B &&
		high.Pred() > ir.NE && low.Pred() == high.Pred().Unsigned() && s.f.TypeOf(low.A) == s.word && s.f.TypeOf(high.A) == s.word
}

// comparePairs subtracts with a borrow, which tells "less" from "greater or equal" but no more.
func (s *selector) comparePairs(low, high *ir.Inst) condition {
	p, lowA, lowB, highA, highB := high.Pred(), s.reg(low.A), s.reg(low.B), s.reg(high.A), s.reg(high.B)
	if u := p.Unsigned(); u == ir.UGT || u == ir.ULE {
		p, lowA, lowB, highA, highB = p.Swapped(), lowB, lowA, highB, highA
	}
	s.setFlags(opCmp, s.wordBytes, lowA, lowB)
	sbb := s.result(mir.Integer, opSbb, s.wordBytes)
	sbb.Use[0], sbb.Use[1] = highA, highB
	sbb.SetCond(ifBelow)
	return conditions[p]
}

func (s *selector) choose(in *ir.Inst) mir.Reg {
	class := classOf(in.Type)
	if s.optimizes && class != mir.Integer {
		return s.chooseFloat(in)
	}
	if in.Type == ir.I1 && s.isConstant(in.C, 0) {
		return s.apply(opAnd, 4, s.reg(in.A), s.reg(in.B))
	}
	then, otherwise := s.reg(in.B), s.reg(in.C)
	if class == mir.Integer {
		return s.moveIf(s.test(in.A), in.Type, then, otherwise)
	}
	mask := s.sseImm(opPshufd, 0, s.toSSE(s.extended(in.A, true, 4), ir.I32, mir.Vector), 0)
	difference := s.sse(opAndps, mask, s.sse(opXorps, then, otherwise))
	return s.define(class, mir.Inst{Op: opXorps, Use: [3]mir.Reg{difference, otherwise}})
}
