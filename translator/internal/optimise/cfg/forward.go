// This file removes blocks that have only phis and a jump, by leading their predecessors to the jump's target.
//
// It takes one target at a time with all the empty blocks before it, so that its phis are rebuilt once. A loop keeps
// the blocks that gather its entering edges and its back edges.

package cfg

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// maxDepth bounds the chain of blocks that go at once.
const maxDepth = 8

type forwarder struct {
	// forwards has the new target for the edges to each block that goes, and otherwise zero.
	forwards     []ir.Block
	edges        []edge
	hasEmptyPred []bool
}

// An edge leads to the current target, perhaps through blocks that go.
type edge struct {
	from ir.Block
	// via is the index of the edge that leaves the block that this one enters, or -1 if that is the target.
	via int
	// depth counts the blocks that it passes through.
	depth  int
	isGone bool
}

func (s *Simplifier) forwardEmptyBlocks() {
	f := s.f
	s.forwards = arena.Remake(s.forwards, len(f.Blocks))
	// marks has the last target that each block was found to lead to.
	s.marks = arena.Remake(s.marks, len(f.Blocks))
	hasForwarded := false
	s.hasEmptyPred = arena.Remake(s.hasEmptyPred, len(f.Blocks))
	for _, b := range f.Order {
		if s.isEmpty(b) {
			s.hasEmptyPred[f.Terminator(b).Target()] = true
		}
	}
	for _, b := range slices.Backward(f.Order[1:]) {
		if s.hasEmptyPred[b] && s.forwards[b] == 0 && s.absorbInto(b) {
			hasForwarded = true
		}
	}
	if !hasForwarded {
		return
	}
	follow := func(b ir.Block) ir.Block {
		if s.forwards[b] != 0 {
			return s.forwards[b]
		}
		return b
	}
	for _, b := range f.Order {
		f.MapSuccessors(f.Terminator(b), follow)
	}
	f.Reshaped()
}

func (s *Simplifier) isEmpty(b ir.Block) bool {
	f := s.f
	code := f.BlockCode(b)
	return b != 0 && f.Terminator(b).Op == ir.Jump && (len(code) == 1 || f.Insts[code[len(code)-2]].Op == ir.Phi)
}

// absorbInto forwards the empty blocks that lead to a target, and reports whether there were any.
func (s *Simplifier) absorbInto(target ir.Block) bool {
	g := s.f.Graph()
	s.edges = s.edges[:0]
	s.addEdges(g.Preds(target), -1, target)
	hasAbsorbed := false
	for i := 0; i < len(s.edges); i++ {
		if b := s.edges[i].from; s.canAbsorb(i, target) {
			hasAbsorbed = true
			s.edges[i].isGone = true
			s.forwards[b] = target
			s.addEdges(g.Preds(b), i, target)
		}
	}
	if hasAbsorbed {
		s.rebuildPhis(target)
	}
	return hasAbsorbed
}

func (s *Simplifier) addEdges(preds []ir.Block, via int, target ir.Block) {
	depth := 0
	if via >= 0 {
		depth = s.edges[via].depth + 1
	}
	for _, p := range preds {
		if s.marks[p] != target {
			s.marks[p] = target
			s.edges = append(s.edges, edge{from: p, via: via, depth: depth})
		}
	}
}

func (s *Simplifier) canAbsorb(index int, target ir.Block) bool {
	f := s.f
	g := f.Graph()
	b := s.edges[index].from
	if !s.isEmpty(b) || g.StartsCycle(b) || s.edges[index].depth == maxDepth {
		return false
	}
	// If the block dominates the target, then its phis have other users.
	if g.StartsCycle(target) || len(g.Preds(b)) > 1 && len(g.Preds(target)) == 1 {
		return false
	}
	hasPhis := len(f.Phis(target)) > 0
	for _, p := range g.Preds(b) {
		if !f.CanRedirect(p, b) || hasPhis && s.marks[p] == target && !s.agree(p, index, target) {
			return false
		}
	}
	return true
}

// agree reports whether a block that already leads to the target would give its phis the same values through another.
func (s *Simplifier) agree(p ir.Block, via int, target ir.Block) bool {
	const fewEdges = 32
	known := slices.IndexFunc(s.edges[:min(len(s.edges), fewEdges)], func(e edge) bool { return e.from == p })
	differs := func(phi ir.Value) bool {
		return s.inputOn(phi, s.edges[known]) != s.inputOn(phi, edge{from: p, via: via})
	}
	return known >= 0 && !slices.ContainsFunc(s.f.Phis(target), differs)
}

// inputOn is the value of one of the target's phis on an edge.
func (s *Simplifier) inputOn(phi ir.Value, e edge) ir.Value {
	f := s.f
	if e.via < 0 {
		return f.Incoming(&f.Insts[phi], e.from)
	}
	v := s.inputOn(phi, s.edges[e.via])
	if in := &f.Insts[v]; in.Op == ir.Phi && f.BlockOf(v) == s.edges[e.via].from {
		return f.Incoming(in, e.from)
	}
	return v
}

func (s *Simplifier) rebuildPhis(target ir.Block) {
	f := s.f
	for _, phi := range f.Phis(target) {
		start := len(f.Pool)
		for _, e := range s.edges {
			if !e.isGone {
				f.Pool = append(f.Pool, s.inputOn(phi, e))
			}
		}
		n := len(f.Pool) - start
		for _, e := range s.edges {
			if !e.isGone {
				f.Pool = append(f.Pool, e.from)
			}
		}
		f.Insts[phi].SetList(ir.PoolIndex(start), n)
	}
}
