package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file has the branches of -O2, which leave the order of blocks to a later pass and tell it the odds.

// maxSplitDepth bounds how many branches one condition may become.
const maxSplitDepth = 3

func (s *selector) weighedBranch(in *ir.Inst) {
	var odds mir.Odds
	if in.Odds() != 0 {
		odds = mir.OddsOf((float32(in.Odds())-0.9)/(ir.MaxOdds-0.8)) | mir.Explicit
	}
	taken, other, when := in.Then(), in.Else(), true
	if taken == s.edges.next {
		taken, other, when, odds = other, taken, false, odds.Inverse()
	}
	s.branchWhen(in.A, when, s.edgeLabel(taken, plainStub), odds, maxSplitDepth)
	s.follow(s.edge(other))
}

// branchWhen goes to a label if an i1 has a value. "And" and "or" become a branch for each operand.
func (s *selector) branchWhen(v ir.Value, when bool, label mir.LabelID, odds mir.Odds, depth int) {
	in := &s.f.Insts[v]
	op, a, b := s.logic(in)
	switch p := in.Pred(); {
	case depth > 0 && in.Op == ir.ICmp && p <= ir.NE && s.isConstant(b, 0) && s.f.Insts[a].Op == ir.ZExt && s.f.TypeOf(s.f.Insts[a].A) == ir.I1:
		s.branchWhen(s.f.Insts[a].A, when == (p == ir.NE), label, odds, 0)
	case depth > 0 && op == ir.Xor && s.isConstant(b, 1):
		s.branchWhen(a, !when, label, odds, depth-1)
	case depth > 0 && (op == ir.And || op == ir.Or) && s.isRecent(v):
		if (op == ir.Or) == when {
			first, second := splitOdds(odds)
			s.branchWhen(a, when, label, first, depth-1)
			s.branchWhen(b, when, label, second, depth-1)
			return
		}
		first, second := splitOdds(odds.Inverse())
		skip := s.out.NewLabel()
		s.branchWhen(a, !when, skip, first, depth-1)
		s.branchWhen(b, when, label, second.Inverse(), depth-1)
		s.out.Add(mir.LocalLabel, 0).SetLabel(skip)
	default:
		var c condition
		if in.Op == ir.FCmp && (p == ir.FOEQ || p == ir.FUNE) && s.f.TypeOf(in.A) != ir.F80 && s.canRepeat(v) {
			s.compareFloats(in.A, in.B)
			c = ifOrderedEqual
			if p == ir.FUNE {
				c = c.Inverse()
			}
		} else {
			c = s.test(v)
		}
		guess := s.guessOdds(in)
		if !when {
			c, guess = c.Inverse(), guess.Inverse()
		}
		if odds == 0 {
			odds = guess
		}
		s.branchIf(c, label).SetOdds(odds)
	}
}

// logic sees through the selects that stand for "and" and "or".
func (s *selector) logic(in *ir.Inst) (op ir.Op, a, b ir.Value) {
	switch {
	case in.Op == ir.Select && s.isConstant(in.C, 0):
		return ir.And, in.A, in.B
	case in.Op == ir.Select && s.isConstant(in.B, 1):
		return ir.Or, in.A, in.C
	}
	return in.Op, in.A, in.B
}

// splitOdds shares the odds of leaving equally between two branches in a row.
func splitOdds(odds mir.Odds) (first, second mir.Odds) {
	if odds == 0 {
		return 0, 0
	}
	half := odds.Probability() / 2
	return mir.OddsOf(half) | mir.Explicit, mir.OddsOf(half/(1-half)) | mir.Explicit
}

// guessOdds holds that things are seldom equal, negative or not a number.
func (s *selector) guessOdds(in *ir.Inst) mir.Odds {
	const unlikely, rare = 3 * mir.Certain / 8, mir.Certain / 256
	if in.Op != ir.ICmp && in.Op != ir.FCmp || s.f.Insts[in.A].Op == ir.And {
		return 0
	}
	other := &s.f.Insts[in.B]
	isEdgeCase := other.Op == ir.Const && other.Signed() >= -1 && other.Signed() <= 1
	switch p := in.Pred(); {
	case p == ir.FOEQ, p == ir.EQ, p == ir.SLT && isEdgeCase:
		return unlikely
	case p == ir.FUNE, p == ir.NE, p == ir.SGT && isEdgeCase:
		return unlikely.Inverse()
	case p == ir.FUNO:
		return rare
	case p == ir.FORD:
		return rare.Inverse()
	}
	return 0
}

// chooseFloat selects in SSE registers: by a mask if the condition compares such floats, and
// otherwise by a branch.
func (s *selector) chooseFloat(in *ir.Inst) mir.Reg {
	class, then, otherwise := classOf(in.Type), s.reg(in.B), s.reg(in.C)
	if test := &s.f.Insts[in.A]; test.Op == ir.FCmp && s.f.TypeOf(test.A) == in.Type && class == mir.Float && s.isRecent(in.A) {
		p, variant := test.Pred(), floatVariant(in.Type)
		if test.A == in.C && test.B == in.B {
			p = p.Swapped()
		} else if test.A != in.B || test.B != in.C {
			p = ir.FFalse
		}
		switch p {
		case ir.FOLT:
			return s.define(class, mir.Inst{Op: opMinss + variant, Use: [3]mir.Reg{then, otherwise}})
		case ir.FOGT:
			return s.define(class, mir.Inst{Op: opMaxss + variant, Use: [3]mir.Reg{then, otherwise}})
		}
		mask := s.compareFloatLanes(opCmpss+variant, test.Pred(), s.reg(test.A), s.reg(test.B))
		return s.define(class, mir.Inst{Op: opOrps, Use: [3]mir.Reg{s.sse(opAndps, then, mask), s.sse(opAndnps, mask, otherwise)}})
	}
	result, chosen, joined := s.out.NewReg(class), s.out.NewLabel(), s.out.NewLabel()
	s.branchWhen(in.A, true, chosen, 0, 1)
	s.endArm(result, otherwise, joined, chosen)
	s.endArm(result, then, joined, joined)
	return result
}

// endArm ends one of two ways to a result within a block, and starts the label that comes next.
func (s *selector) endArm(result, source mir.Reg, joined, next mir.LabelID) {
	s.out.Moves = append(s.out.Moves, mir.Move{To: result, From: source})
	s.take(edge{joined, int32(len(s.out.Moves) - 1), 1})
	s.out.Add(mir.LocalLabel, 0).SetLabel(next)
}
