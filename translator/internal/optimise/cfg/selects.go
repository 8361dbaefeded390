// This file turns a branch around a little arithmetic into selects. Both arms may end by storing to one place.

package cfg

import (
	"example.com/sz/translator/internal/fold"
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
	var stores [2]ir.Value
	if arms[0] != b && arms[1] != b {
		stores = s.pairedStores(arms)
	}
	for i, arm := range arms {
		if arm != b {
			cost += s.speculationCost(arm, stores[i])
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
	if stores[0] != 0 {
		store, other := f.Insts[stores[0]], f.Insts[stores[1]].A
		choice := ir.Inst{Op: ir.Select, Type: f.TypeOf(other), A: f.Insts[end].A, B: store.A, C: other}
		store.A = f.InsertBefore(end, choice)
		f.Inherit(f.InsertBefore(end, store), stores[0])
		f.Remove(stores[0])
		f.Remove(stores[1])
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

// pairedStores is the last instructions of two arms, if they differ only in the value that they store.
func (s *Simplifier) pairedStores(arms [2]ir.Block) (stores [2]ir.Value) {
	f := s.f
	for i, arm := range arms {
		code := f.BlockCode(arm)
		stores[i] = code[max(len(code)-2, 0)]
	}
	x, y := &f.Insts[stores[0]], &f.Insts[stores[1]]
	areAlike := x.Op == y.Op && x.Flags == y.Flags && x.AccessTag() == y.AccessTag()
	if x.Op != ir.Store || !x.Flags.IsPlain() || !areAlike {
		return [2]ir.Value{}
	}
	isSamePlace := x.B == y.B || f.Insts[x.B].Op == ir.Offset && f.Insts[x.B] == f.Insts[y.B]
	if t := f.TypeOf(x.A); !isSamePlace || t != f.TypeOf(y.A) || !s.isCheapToSelect(t, arms) {
		return [2]ir.Value{}
	}
	return stores
}

func (s *Simplifier) isCheapToSelect(t ir.Type, arms [2]ir.Block) bool {
	return fold.IsWord(t) || fold.IsFloat(t) && s.comparedType(arms) == t
}

func (s *Simplifier) fewPhisDiffer(arms [2]ir.Block, join ir.Block) bool {
	f := s.f
	count := 0
	phis := f.Phis(join)
	for _, v := range phis[:min(len(phis), maxJoinPhis)] {
		phi := &f.Insts[v]
		switch {
		case f.Incoming(phi, arms[0]) == f.Incoming(phi, arms[1]):
		case s.isCheapToSelect(phi.Type, arms):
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

// speculationCost is that of running a block's instructions where they may not be needed. A store that the other
// arm has too is needed, and so is its address.
func (s *Simplifier) speculationCost(b ir.Block, store ir.Value) (cost int) {
	f := s.f
	code := f.BlockCode(b)
	for i, v := range code[:len(code)-1] {
		in := &f.Insts[v]
		switch {
		case store != 0 && (v == store || v == f.Insts[store].B && in.Op == ir.Offset):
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
