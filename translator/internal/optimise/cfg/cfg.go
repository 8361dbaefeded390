// Package cfg simplifies the flow graph.
//
// Each step is one walk, and ends in a Commit if it changed anything. The steps repeat a few times at most.
package cfg

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

const maxRounds = 4

// A Simplifier is the pass.
type Simplifier struct {
	f *edit.Func
	// marks is indexed by block, for the current step.
	marks []ir.Block
	forwarder
	exceptions []ir.Value
	values     []ir.Value
}

// Run simplifies f.
func (s *Simplifier) Run(f *edit.Func) {
	s.f = f
	for range maxRounds {
		s.foldTerminators()
		f.Commit()
		if len(f.Order) == 1 {
			return
		}
		before := f.Version()
		s.forwardEmptyBlocks()
		f.Commit()
		s.makeSelects()
		f.Commit()
		mayHaveMore := f.Version() != before
		s.mergeBlocks()
		f.Commit()
		if !mayHaveMore {
			return
		}
	}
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
