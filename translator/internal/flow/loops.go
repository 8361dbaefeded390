package flow

import (
	"slices"

	"example.com/sz/translator/internal/arena"
)

type loopFinder struct {
	nodes                      []node
	preorder, postorder, stack []uint32
	// ranked lists the reachable blocks so that each loop is contiguous, and only the edges that
	// close a cycle go backwards.
	ranked []uint32
}

type node struct {
	// number is one more than the place in preorder, and zero for a block that cannot be reached.
	// The block's descendants in the search have the numbers up to lastNumber.
	number, lastNumber uint32
	nextExit           uint32
	// outer is the loop around a block, not counting one that it heads.
	outer uint32
	// merged leads to the header of the outermost loop found so far.
	merged uint32
	// A loop is ranked[rank:rank+size]. nextRank is where its next block goes.
	rank, size, nextRank uint32
	depth                uint8
	// doomed is set if every way on from the block ends in a trap.
	doomed bool
}

// Contains reports whether a block is within the loop that header heads.
func (g *Graph) Contains(header, b uint32) bool {
	return g.nodes[b].rank-g.nodes[header].rank < g.nodes[header].size
}

// LoopSize is the number of blocks in the loop that header heads.
func (g *Graph) LoopSize(header uint32) int { return int(g.nodes[header].size) }

// findLoops collects each loop backwards from the edges that close it, inner loops first. A cycle
// with several ways in counts as a loop whose header is the block that the search met first.
func (g *Graph) findLoops() {
	g.search()
	for _, header := range slices.Backward(g.preorder) {
		g.stack = g.stack[:0]
		g.pushEntries(header, header)
		if len(g.stack) > 0 {
			g.Blocks[header].Loop = header
		}
		for len(g.stack) > 0 {
			b := g.outermost(g.stack[len(g.stack)-1])
			g.stack = g.stack[:len(g.stack)-1]
			if b == header {
				continue
			}
			g.nodes[b].outer, g.nodes[b].merged = header, header
			g.nodes[header].size += g.nodes[b].size
			if g.Blocks[b].Loop == NoLoop {
				g.Blocks[b].Loop = header
			}
			g.pushEntries(b, header)
		}
	}
	g.rank()
}

// pushEntries pushes the predecessors of b that descend from header.
func (g *Graph) pushEntries(b, header uint32) {
	top := &g.nodes[header]
	for _, e := range g.InEdges(b) {
		if from := g.Edges[e].From; g.nodes[from].number >= top.number && g.nodes[from].number <= top.lastNumber {
			g.stack = append(g.stack, from)
		}
	}
}

func (g *Graph) outermost(b uint32) uint32 {
	for nodes := g.nodes; nodes[b].merged != b; b = nodes[b].merged {
		nodes[b].merged = nodes[nodes[b].merged].merged
	}
	return b
}

// search goes depth first from the entry.
func (g *Graph) search() {
	g.nodes = arena.Remake(g.nodes, len(g.Blocks))
	g.preorder, g.postorder, g.stack = g.preorder[:0], g.postorder[:0], g.stack[:0]
	for b := range g.nodes {
		g.nodes[b].rank = NoLoop
	}
	enter := func(b uint32) {
		g.preorder, g.stack = append(g.preorder, b), append(g.stack, b)
		n := &g.nodes[b]
		n.number, n.outer, n.merged, n.size = uint32(len(g.preorder)), NoLoop, b, 1
	}
	for enter(0); len(g.stack) > 0; {
		b := g.stack[len(g.stack)-1]
		n, exits := &g.nodes[b], g.OutEdges(b)
		if int(n.nextExit) == len(exits) {
			n.lastNumber = uint32(len(g.preorder))
			g.postorder, g.stack = append(g.postorder, b), g.stack[:len(g.stack)-1]
			continue
		}
		to := exits[n.nextExit].To
		n.nextExit++
		if g.nodes[to].number == 0 {
			enter(to)
		}
	}
}

func (g *Graph) rank() {
	g.ranked = arena.Remake(g.ranked, len(g.postorder))
	var outside node
	for _, b := range slices.Backward(g.postorder) {
		n, outer := &g.nodes[b], &outside
		if n.outer != NoLoop {
			outer = &g.nodes[n.outer]
		}
		n.rank, n.nextRank, n.depth = outer.nextRank, outer.nextRank+1, min(outer.depth+1, maxScaledDepth+1)
		outer.nextRank += n.size
		g.ranked[n.rank] = b
	}
}
