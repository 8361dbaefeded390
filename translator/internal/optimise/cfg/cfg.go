// Package cfg simplifies the flow graph.
//
// Each step is one walk, and ends in a Commit if it changed anything. The steps repeat a few times at most.
package cfg

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

const maxRounds = 3

// A Simplifier is the pass.
type Simplifier struct {
	f *edit.Func
	// marks is indexed by block, for the current step.
	marks []ir.Block
	forwarder
	exceptions []ir.Value
	chain      []test
}

// Run simplifies f.
func (s *Simplifier) Run(f *edit.Func) {
	s.f = f
	for _, b := range f.Order {
		s.cutAfterNoReturn(b)
	}
	for round := 1; ; round++ {
		// Phis that lose inputs may decide more branches.
		for again := maxRounds; again > 0; again-- {
			s.foldTerminators()
			f.Commit()
			if !slices.ContainsFunc(f.Order, s.branchesOnConstant) {
				break
			}
		}
		if len(f.Order) == 1 {
			return
		}
		s.mergeBlocks()
		f.Commit()
		if round > maxRounds {
			return
		}
		s.forwardEmptyBlocks()
		f.Commit()
		before := f.Version()
		s.mergeTests()
		f.Commit()
		s.makeSelects()
		f.Commit()
		if f.Version() == before {
			return
		}
	}
}

func (s *Simplifier) branchesOnConstant(b ir.Block) bool {
	end := s.f.Terminator(b)
	return (end.Op == ir.Branch || end.Op == ir.Switch) && s.f.Insts[end.A].Op == ir.Const
}

// mergeBlocks joins each block with a successor that nothing else leads to.
func (s *Simplifier) mergeBlocks() {
	f := s.f
	g := f.Graph()
	follower := func(b ir.Block) ir.Block {
		if end := f.Terminator(b); end.Op == ir.Jump && len(g.Preds(end.Target())) == 1 {
			return end.Target()
		}
		return 0
	}
	// marks has the block that each became part of, plus one.
	s.marks = arena.Remake(s.marks, len(f.Blocks))
	hasMerged := false
	for _, b := range f.Order {
		if s.marks[b] != 0 || follower(b) == 0 {
			continue
		}
		hasMerged = true
		start := len(f.Code)
		f.Code = append(f.Code, f.BlockCode(b)...)
		for next := follower(b); next != 0; next = follower(next) {
			f.Code = append(f.Code[:len(f.Code)-1], f.BlockCode(next)...)
			s.marks[next] = b + 1
		}
		f.SetSpan(b, start, len(f.Code))
	}
	if !hasMerged {
		return
	}
	for _, b := range f.Order {
		for _, v := range f.Phis(b) {
			preds := f.Extras(&f.Insts[v])
			for i, from := range preds {
				if s.marks[from] != 0 {
					preds[i] = s.marks[from] - 1
				}
			}
		}
	}
}
