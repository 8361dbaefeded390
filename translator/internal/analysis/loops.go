package analysis

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// A Loop is a natural loop: a header, and the blocks that it dominates and that lead back to it.
type Loop struct {
	Header ir.Block
	// Preheader is the header's only predecessor outside the loop, if that ends in a Jump, and otherwise None.
	Preheader ir.Block
	Parent    *Loop
	// Depth is 1 for an outermost loop.
	Depth int
	// Blocks is sorted by rank, and has those of inner loops too.
	Blocks      []ir.Block
	IsInnermost bool

	index ir.Value
	// outermost leads to the outermost loop around this one that has been found so far.
	outermost *Loop
}

// Loops is the forest of a function's loops. A cycle with several entries is none.
type Loops struct {
	// All has each loop before those around it.
	All    []Loop
	of     []*Loop
	blocks lists
	stack  []ir.Block
}

// Find computes the forest.
func (ls *Loops) Find(f *ir.Func, g *Graph, d *Dominators) {
	ls.of = arena.Remake(ls.of, len(f.Blocks))
	ls.All = ls.All[:0]
	for _, b := range slices.Backward(f.Order) {
		if g.StartsCycle(b) && slices.ContainsFunc(g.Preds(b), func(p ir.Block) bool { return d.Dominates(b, p) }) {
			ls.All = append(ls.All, Loop{Header: b, IsInnermost: true, index: ir.Value(len(ls.All))})
		}
	}
	if len(ls.All) == 0 {
		return
	}
	for i := range ls.All {
		ls.collect(&ls.All[i], g, d)
	}
	ls.listBlocks(f)
	for i := range slices.Backward(ls.All) {
		l := &ls.All[i]
		l.Depth = 1
		if l.Parent != nil {
			l.Depth += l.Parent.Depth
		}
		l.Blocks = ls.blocks.of(l.index)
		l.Preheader = preheader(f, g, d, l.Header)
	}
}

// collect walks backwards from a loop's back edges. It steps over the inner loops, which are known by then.
func (ls *Loops) collect(l *Loop, g *Graph, d *Dominators) {
	ls.of[l.Header] = l
	ls.stack = append(ls.stack[:0], g.Preds(l.Header)...)
	for len(ls.stack) > 0 {
		b := ls.stack[len(ls.stack)-1]
		ls.stack = ls.stack[:len(ls.stack)-1]
		inner := ls.of[b]
		switch {
		case !d.Dominates(l.Header, b):
		case inner == nil:
			ls.of[b] = l
			ls.stack = append(ls.stack, g.Preds(b)...)
		case inner.root() != l:
			inner = inner.root()
			inner.Parent, inner.outermost = l, l
			l.IsInnermost = false
			ls.stack = append(ls.stack, g.Preds(inner.Header)...)
		}
	}
}

func (l *Loop) root() *Loop {
	root := l
	for root.outermost != nil {
		root = root.outermost
	}
	if root != l {
		l.outermost = root
	}
	return root
}

func (ls *Loops) listBlocks(f *ir.Func) {
	ls.blocks.reset(len(ls.All))
	for _, b := range f.Order {
		for l := ls.of[b]; l != nil; l = l.Parent {
			ls.blocks.count(l.index)
		}
	}
	ls.blocks.allocate()
	for _, b := range f.Order {
		for l := ls.of[b]; l != nil; l = l.Parent {
			ls.blocks.add(l.index, b)
		}
	}
}

func preheader(f *ir.Func, g *Graph, d *Dominators, header ir.Block) ir.Block {
	preds := g.Preds(header)
	isOutside := func(p ir.Block) bool { return !d.Dominates(header, p) }
	if slices.ContainsFunc(preds[1:], isOutside) || f.Terminator(preds[0]).Op != ir.Jump {
		return None
	}
	return preds[0]
}

// Of is the innermost loop around a block, or nil. A block that is newer than the forest is in none.
func (ls *Loops) Of(b ir.Block) *Loop {
	if int(b) >= len(ls.of) {
		return nil
	}
	return ls.of[b]
}

// Depth is the number of loops around a block.
func (ls *Loops) Depth(b ir.Block) int {
	if l := ls.Of(b); l != nil {
		return l.Depth
	}
	return 0
}

// Contains reports whether a block is in l, or in a loop within it.
func (ls *Loops) Contains(l *Loop, b ir.Block) bool {
	inner := ls.Of(b)
	for inner != nil && inner.Depth > l.Depth {
		inner = inner.Parent
	}
	return inner == l
}
