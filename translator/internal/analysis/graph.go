// Package analysis computes facts about a function in IR, as side tables: its flow graph, dominators, loops and uses.
//
// Each table keeps its buffers from one function to the next. All expect Func.Order to be a reverse postorder of the
// reachable blocks, which Graph.Sort makes it. Passes get them from an edit.Func, which knows when they are stale.
package analysis

import (
	"slices"
	"sort"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// None is the absence of a block.
const None = ^ir.Block(0)

// lists holds a list of values for each of a range of keys, in one slice.
type lists struct {
	// starts has an entry for each key, and two more.
	starts []uint32
	values []ir.Value
}

// The lists are filled by reset, a count for each item, allocate, and an add for each item.

func (l *lists) reset(keys int) { l.starts = arena.Remake(l.starts, keys+2) }

func (l *lists) count(key ir.Value) { l.starts[key+2]++ }

func (l *lists) allocate() {
	sum := uint32(0)
	for i, n := range l.starts {
		sum += n
		l.starts[i] = sum
	}
	l.values = slices.Grow(l.values[:0], int(sum))[:sum]
}

func (l *lists) add(key, v ir.Value) {
	l.values[l.starts[key+1]] = v
	l.starts[key+1]++
}

func (l *lists) of(key ir.Value) []ir.Value {
	return l.values[l.starts[key]:l.starts[key+1]:l.starts[key+1]]
}

// A Graph is the edges between a function's reachable blocks. Parallel edges count as one.
type Graph struct {
	nodes      []node
	successors []ir.Block
	preds      lists
	stack      []visit
}

type node struct {
	// rank is one more than the block's index in Order, or zero if it is unreachable.
	rank uint32
	// first and end delimit its successors.
	first, end uint32
	// seenFrom is one more than the block whose successors it was last found among.
	seenFrom ir.Block
}

// A visit is a block on the depth-first stack. Its successors from next on have been visited.
type visit struct {
	block ir.Block
	next  uint32
}

// Sort finds the edges, and makes f.Order a reverse postorder.
func (g *Graph) Sort(f *ir.Func) {
	g.nodes = arena.Remake(g.nodes, len(f.Blocks))
	g.successors = g.successors[:0]
	g.preds.reset(len(f.Blocks))
	g.stack = g.stack[:0]
	f.Order = f.Order[:0]
	g.enter(f, 0)
	for len(g.stack) > 0 {
		top := &g.stack[len(g.stack)-1]
		if top.next == g.nodes[top.block].first {
			f.Order = append(f.Order, top.block)
			g.stack = g.stack[:len(g.stack)-1]
			continue
		}
		// Visiting the successors backwards puts the first one next in the order.
		top.next--
		if s := g.successors[top.next]; g.nodes[s].rank == 0 {
			g.enter(f, s)
		}
	}
	slices.Reverse(f.Order)
	g.preds.allocate()
	for i, b := range f.Order {
		g.nodes[b].rank = uint32(i + 1)
		for _, s := range g.Succs(b) {
			g.preds.add(s, b)
		}
	}
}

func (g *Graph) enter(f *ir.Func, b ir.Block) {
	n := &g.nodes[b]
	n.rank = 1
	n.first = uint32(len(g.successors))
	var buffer [2]ir.Block
	for _, s := range f.Successors(f.Terminator(b), &buffer) {
		if g.nodes[s].seenFrom != b+1 {
			g.nodes[s].seenFrom = b + 1
			g.successors = append(g.successors, s)
			g.preds.count(s)
		}
	}
	n.end = uint32(len(g.successors))
	g.stack = append(g.stack, visit{b, n.end})
}

// Preds is the predecessors of a block, sorted by Rank.
func (g *Graph) Preds(b ir.Block) []ir.Block { return g.preds.of(b) }

// Succs is the successors of a block.
func (g *Graph) Succs(b ir.Block) []ir.Block { return g.successors[g.nodes[b].first:g.nodes[b].end] }

// Rank is the index of a reachable block in Order.
func (g *Graph) Rank(b ir.Block) int { return int(g.nodes[b].rank) - 1 }

// Search finds the place of a block among some that are sorted by Rank.
func (g *Graph) Search(sorted []ir.Block, b ir.Block) int {
	rank := func(b ir.Block) uint32 {
		if int(b) >= len(g.nodes) {
			return 0
		}
		return g.nodes[b].rank
	}
	return sort.Search(len(sorted), func(i int) bool { return rank(sorted[i]) >= rank(b) })
}

// IsReachable reports whether a path leads from the entry to a block.
func (g *Graph) IsReachable(b ir.Block) bool { return int(b) < len(g.nodes) && g.nodes[b].rank != 0 }

// IsBackEdge reports whether an edge closes a cycle.
func (g *Graph) IsBackEdge(from, to ir.Block) bool { return g.nodes[to].rank <= g.nodes[from].rank }

// StartsCycle reports whether a back edge leads to a block.
func (g *Graph) StartsCycle(b ir.Block) bool {
	preds := g.Preds(b)
	return len(preds) > 0 && g.IsBackEdge(preds[len(preds)-1], b)
}
