package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/sz/translator/internal/ir"
)

// randomFunction has only branches, which make cycles with one entry and with several.
func randomFunction(seed uint64) *ir.Func {
	random := rand.New(rand.NewPCG(seed, 1))
	f := &ir.Func{}
	f.Reset(&ir.Module{}, 0)
	n := 2 + random.Uint32N(14)
	f.Blocks = make([]ir.Span, n)
	target := func() ir.Block { return ir.Block(1 + random.Uint32N(n-1)) }
	for b := range ir.Block(n) {
		branch := ir.MakeBranch(0, target(), target())
		ends := []ir.Inst{ir.MakeJump(target()), branch, branch}
		f.EndBlock(b, ends[random.IntN(len(ends))])
	}
	return f
}

// reaches reports whether a path leads from one block to another without entering a third.
func reaches(g *Graph, from, to, avoided ir.Block) bool {
	seen := map[ir.Block]bool{avoided: true}
	var walk func(b ir.Block) bool
	walk = func(b ir.Block) bool {
		if seen[b] {
			return false
		}
		seen[b] = true
		return b == to || slices.ContainsFunc(g.Succs(b), walk)
	}
	return walk(from)
}

func TestTablesAgreeWithTheirDefinitions(t *testing.T) {
	var g Graph
	var tree Dominators
	var loops Loops
	for seed := range uint64(1000) {
		f := randomFunction(seed)
		g.Sort(f)
		tree.Find(f, &g)
		loops.Find(f, &g, &tree)
		for _, a := range f.Order {
			for _, b := range f.Order {
				dominates := !reaches(&g, 0, b, a)
				if tree.Dominates(a, b) != dominates {
					t.Fatalf("seed %d: b%d dominates b%d: want %v", seed, a, b, dominates)
				}
				isViaLatch := func(p ir.Block) bool { return tree.Dominates(a, p) && (a == b || reaches(&g, b, p, a)) }
				isInLoop := dominates && slices.ContainsFunc(g.Preds(a), isViaLatch)
				l := loops.Of(a)
				isHeader := l != nil && l.Header == a
				isListed := isHeader && slices.Contains(l.Blocks, b)
				if (isHeader && loops.Contains(l, b)) != isInLoop || isListed != isInLoop {
					t.Fatalf("seed %d: b%d is in the loop of b%d: want %v", seed, b, a, isInLoop)
				}
			}
		}
	}
}
