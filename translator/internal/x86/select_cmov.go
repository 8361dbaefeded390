package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// This file lowers the IR's select. Integers have cmov, but SSE2 has no conditional move: floats and
// vectors are blended under a mask, or chosen by a branch.

func (s *selector) cmov(c condition, t ir.Type, then, otherwise mir.Reg) mir.Reg {
	in := s.AddDef(mir.Integer, opCmov, lower.ALUSize(t))
	in.Use[0], in.Use[1] = otherwise, then
	in.SetCond(c)
	return in.Def
}

func (s *selector) lowerSelect(in *ir.Inst) mir.Reg {
	class := lower.ClassOf(in.Type)
	if class == mir.Extended {
		return s.selectOnX87(in)
	}
	if class >= mir.Vector && s.F.TypeOf(in.A).IsVector() {
		return s.selectLanes(in)
	}
	if s.Optimizes && class != mir.Integer {
		return s.selectInSSE(in)
	}
	if in.Type == ir.I1 && s.IsConstant(in.C, 0) {
		return s.alu(opAnd, 4, s.Reg(in.A), s.Reg(in.B))
	}
	then, otherwise := s.Reg(in.B), s.Reg(in.C)
	if class == mir.Integer {
		c := s.testBool(in.A)
		return s.cmov(c, in.Type, then, otherwise)
	}
	// otherwise ^ (mask & (then ^ otherwise)), where the mask is a splat of the sign-extended condition.
	lane := s.toSSE(s.Extended(in.A, true, 4), ir.I32, mir.Vector)
	mask := s.sseImm(opPshufd, 0, lane, 0)
	if class == mir.Wide {
		mask = s.concatenate(mask, mask)
	}
	defer s.useWide(s.useWide(class == mir.Wide))
	difference := s.sse(opAndps, mask, s.sse(opXorps, then, otherwise))
	return s.EmitDef(class, mir.Inst{Op: opXorps, Size: vectorSize(in.Type), Use: [3]mir.Reg{difference, otherwise}})
}

// selectInSSE is the select of -O2 for floats and vectors. It branches, unless the condition compares floats
// of the result's type.
func (s *selector) selectInSSE(in *ir.Inst) mir.Reg {
	class := lower.ClassOf(in.Type)
	then, otherwise := s.Reg(in.B), s.Reg(in.C)
	test := &s.F.Insts[in.A]
	if test.Op == ir.FCmp && s.F.TypeOf(test.A) == in.Type && class == mir.Float && s.IsInEBB(in.A) {
		return s.selectOnFloatComparison(in, then, otherwise)
	}
	return s.SelectByBranch(in.A, class, then, otherwise)
}

// selectOnFloatComparison uses min or max if the select is one, and otherwise the mask of a cmpss or cmpsd.
func (s *selector) selectOnFloatComparison(in *ir.Inst, then, otherwise mir.Reg) mir.Reg {
	test := &s.F.Insts[in.A]
	variant := floatVariant(in.Type)
	// p is the predicate between then and otherwise, if those are what the condition compares.
	p := ir.FFalse
	switch {
	case test.A == in.C && test.B == in.B:
		p = test.Pred().Swapped()
	case test.A == in.B && test.B == in.C:
		p = test.Pred()
	}
	switch p {
	case ir.FOLT:
		return s.EmitDef(mir.Float, mir.Inst{Op: opMinss + variant, Use: [3]mir.Reg{then, otherwise}})
	case ir.FOGT:
		return s.EmitDef(mir.Float, mir.Inst{Op: opMaxss + variant, Use: [3]mir.Reg{then, otherwise}})
	}
	mask := s.compareFloatLanes(opCmpss+variant, test.Pred(), s.Reg(test.A), s.Reg(test.B))
	then = s.sse(opAndps, then, mask)
	otherwise = s.sse(opAndnps, mask, otherwise)
	return s.EmitDef(mir.Float, mir.Inst{Op: opOrps, Use: [3]mir.Reg{then, otherwise}})
}
