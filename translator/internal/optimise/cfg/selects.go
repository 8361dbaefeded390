// This file turns a branch around a little arithmetic into selects.

package cfg

import (
	"example.com/sz/translator/internal/ir"
)

const (
	// maxSpeculated is the cost of what may be computed in vain, and maxSelects the number of selects for one branch.
	maxSpeculated = 3
	maxSelects    = 3
	// maxJoinPhis bounds the phis that are looked at.
	maxJoinPhis = 32
	tooCostly   = maxSpeculated + 1
)

func (s *Simplifier) makeSelects() {
	f := s.f
	for _, b := range f.Order {
		end := f.Terminator(b)
		if end.Op == ir.Branch && end.Then() == end.Else() {
			f.SetTerminator(b, ir.MakeJump(end.Then()))
		}
		// A branch that the source calls predictable is cheaper than a select.
		if end.Op != ir.Branch || end.Odds() != 0 {
			continue
		}
		switch then, otherwise := s.afterArm(end.Then()), s.afterArm(end.Else()); {
		case then != 0 && then == otherwise:
			s.flatten(b, [2]ir.Block{end.Then(), end.Else()}, then)
		case then == end.Else():
			s.flatten(b, [2]ir.Block{end.Then(), b}, then)
		case otherwise == end.Then():
			s.flatten(b, [2]ir.Block{b, end.Else()}, otherwise)
		}
	}
}

// afterArm is the successor of a block that has one edge in and one out, and otherwise zero.
func (s *Simplifier) afterArm(b ir.Block) ir.Block {
	if end := s.f.Terminator(b); end.Op == ir.Jump && len(s.f.Graph().Preds(b)) == 1 {
		return end.Target()
	}
	return 0
}

// flatten replaces the branch that ends b, if that pays. Its two ways reach join from the blocks in arms.
func (s *Simplifier) flatten(b ir.Block, arms [2]ir.Block, join ir.Block) {
	f := s.f
	cost := 0
	for _, arm := range arms {
		if arm != b {
			cost += s.speculationCost(arm)
		}
	}
	if cost > maxSpeculated || !s.fewPhisDiffer(arms, join) {
		return
	}
	end := f.End(b)
	for _, arm := range arms {
		for i := 0; arm != b && i < len(f.BlockCode(arm))-1; i++ {
			f.MoveBefore(f.BlockCode(arm)[i], end)
		}
	}
	// The arm stays, with nothing in it, so that the phis need no new input.
	kept := arms[0]
	if arms[1] == b {
		kept = b
	}
	for _, phi := range f.Phis(join) {
		then, otherwise := f.Incoming(&f.Insts[phi], arms[0]), f.Incoming(&f.Insts[phi], arms[1])
		if then != otherwise {
			in := ir.Inst{Op: ir.Select, Type: f.TypeOf(phi), A: f.Insts[end].A, B: then, C: otherwise}
			f.AddIncoming(phi, kept, f.InsertBefore(end, in))
		}
	}
	if kept == b {
		kept = join
	}
	f.SetTerminator(b, ir.MakeJump(kept))
}

func (s *Simplifier) fewPhisDiffer(arms [2]ir.Block, join ir.Block) bool {
	f := s.f
	count := 0
	phis := f.Phis(join)
	for _, v := range phis[:min(len(phis), maxJoinPhis)] {
		phi := &f.Insts[v]
		switch t := phi.Type; {
		case f.Incoming(phi, arms[0]) == f.Incoming(phi, arms[1]):
		case t.IsInt() && t <= ir.I64:
			count++
		case (t == ir.F32 || t == ir.F64) && s.comparedType(arms) == t:
			count++
		default:
			return false
		}
	}
	return count <= maxSelects && len(phis) <= maxJoinPhis
}

// comparedType is that of the floats that the branch to some arms compares, if it does. Only a select of that type is
// free of branches on every target.
func (s *Simplifier) comparedType(arms [2]ir.Block) ir.Type {
	f := s.f
	b := arms[0]
	if f.Terminator(b).Op == ir.Jump {
		b = f.Graph().Preds(b)[0]
	}
	if test := &f.Insts[f.Terminator(b).A]; test.Op == ir.FCmp {
		return f.TypeOf(test.A)
	}
	return ir.Void
}

// speculationCost is that of running a block's instructions where they may not be needed.
func (s *Simplifier) speculationCost(b ir.Block) (cost int) {
	f := s.f
	code := f.BlockCode(b)
	for i, v := range code[:len(code)-1] {
		in := &f.Insts[v]
		switch {
		case in.Effects() != 0 || in.Op == ir.Intrinsic || in.Type > ir.I64 || i > 2*maxSpeculated:
			return tooCostly
		case in.Op == ir.Mul || in.Op.IsUnary():
			cost += 2
		case in.Op != ir.Trunc && in.Op != ir.ZExt && in.Op != ir.SExt && in.Op != ir.Bitcast:
			cost++
		}
	}
	return cost
}
