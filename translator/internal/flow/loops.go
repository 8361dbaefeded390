// Frequencies, hoisting and allocation need the loops of a function, and how they nest. The usual method
// needs dominators, and misses the irreducible loops, which have several entries.
//
// This one needs only a depth-first search, like Havlak's. A block is a loop header if it has an edge
// from one of its own descendants in the search. The loop's body is what a backward walk from those
// edges reaches without leaving the descendants. Headers are taken in postorder, so inner loops come
// first, and each finished loop is collapsed into its header by union-find. The header of an
// irreducible loop is the block that the search met first.
//
// Last, the blocks are ranked: put in reverse postorder, but with each loop contiguous.
//
//	rank    0   1   2   3   4   5
//	block   A   B   C   D   E   F      with back edges from D to C and from E to B
//	                [-----]            the loop of C
//	            [-------------]        the loop of B
//
// So one comparison tells whether a loop contains a block.

package flow

import (
	"math"
	"slices"

	"example.com/sz/translator/internal/arena"
)

type loopFinder struct {
	// nodes is indexed by block.
	nodes            []node
	postorder, stack []uint32
	// headers lists those of the loops, each after those of the loops in it.
	headers []uint32
	// ranked lists the reachable blocks so that each loop is contiguous, and only back edges go backwards.
	ranked []uint32
}

// A node is what the analyses know of a block, and of the loop that it heads, if any.
type node struct {
	// number is its place in preorder plus one, or zero if it is unreachable. Its descendants in the
	// search have the numbers up to lastDescendant.
	number, lastDescendant uint32
	// nextEdge is the next of its out-edges for the search to follow, and parent the block that the search came from.
	nextEdge, parent uint32
	// outer is the loop around it, not counting one that it heads.
	outer uint32
	// collapsedInto is its parent in the union-find forest, or itself at a root.
	collapsedInto uint32
	// Its loop, or else just the block, is ranked[rank:rank+size]. nextRank is where the next block of the loop goes.
	rank, size, nextRank uint32
	// depth counts the block and the loops around it, up to maxScaledDepth+1.
	depth uint8
	// alwaysTraps is set if every path from it ends in a trap.
	alwaysTraps bool
	isHeader    bool
}

// unranked is the rank of an unreachable block, which no loop contains.
const unranked = math.MaxUint32

// Contains reports whether a block is within the loop that header heads.
func (g *Graph) Contains(header, b uint32) bool {
	// The difference wraps around if b comes before the header.
	return g.nodes[b].rank-g.nodes[header].rank < g.nodes[header].size
}

// LoopSize is the number of blocks in the loop that header heads.
func (g *Graph) LoopSize(header uint32) int { return int(g.nodes[header].size) }

// LargestLoopAround is the outermost loop around a block that has at most so many blocks, or NoLoop.
func (g *Graph) LargestLoopAround(b uint32, maxSize int) uint32 {
	largest := NoLoop
	for loop := g.Blocks[b].Loop; loop != NoLoop && g.LoopSize(loop) <= maxSize; loop = g.nodes[loop].outer {
		largest = loop
	}
	return largest
}

// LoopBlocks is the blocks of the loop that header heads, inner loops included.
func (g *Graph) LoopBlocks(header uint32) []uint32 {
	loop := &g.nodes[header]
	return g.ranked[loop.rank : loop.rank+loop.size]
}

func (g *Graph) findLoops() {
	g.nodes = arena.Remake(g.nodes, len(g.Blocks))
	g.headers = g.headers[:0]
	if g.isInTopologicalOrder {
		g.rankInOrder()
		return
	}
	g.searchDepthFirst()
	for _, header := range g.headers {
		g.pushPredecessors(header, header)
		g.collectLoop(header)
	}
	g.rankBlocks()
}

// rankInOrder is all that a graph needs which isInTopologicalOrder.
func (g *Graph) rankInOrder() {
	n := len(g.nodes)
	g.ranked = arena.Resize(g.ranked, n)
	g.postorder = arena.Resize(g.postorder, n)
	for b := range n {
		g.nodes[b].rank = uint32(b)
		g.ranked[b] = uint32(b)
		g.postorder[n-1-b] = uint32(b)
	}
}

// collectLoop walks backwards from the sources of a header's back edges, which are on the stack.
func (g *Graph) collectLoop(header uint32) {
	g.Blocks[header].Loop = header
	for len(g.stack) > 0 {
		b := g.outermost(g.stack[len(g.stack)-1])
		g.stack = g.stack[:len(g.stack)-1]
		if b == header {
			continue
		}
		g.nodes[b].outer = header
		g.nodes[b].collapsedInto = header
		g.nodes[header].size += g.nodes[b].size
		if g.Blocks[b].Loop == NoLoop {
			g.Blocks[b].Loop = header
		}
		g.pushPredecessors(b, header)
	}
}

// pushPredecessors pushes the predecessors of b that descend from header.
func (g *Graph) pushPredecessors(b, header uint32) {
	top := &g.nodes[header]
	for _, from := range g.Predecessors(b) {
		if number := g.nodes[from].number; number >= top.number && number <= top.lastDescendant {
			g.stack = append(g.stack, from)
		}
	}
}

// outermost is the header of the outermost loop found so far around b, or b itself. It shortens the path.
func (g *Graph) outermost(b uint32) uint32 {
	nodes := g.nodes
	for nodes[b].collapsedInto != b {
		nodes[b].collapsedInto = nodes[nodes[b].collapsedInto].collapsedInto
		b = nodes[b].collapsedInto
	}
	return b
}

// searchDepthFirst numbers the reachable blocks in preorder, lists them in postorder, and finds the headers.
func (g *Graph) searchDepthFirst() {
	nodes := g.nodes
	g.postorder = g.postorder[:0]
	g.stack = g.stack[:0]
	var b uint32
	found := uint32(1)
	nodes[0].discover(0, 0, found)
	for {
		n, block := &nodes[b], &g.Blocks[b]
		if n.nextEdge < block.numOut {
			to := g.Edges[block.firstOut+n.nextEdge].To
			n.nextEdge++
			if next := &nodes[to]; next.number == 0 {
				found++
				next.discover(to, b, found)
				b = to
			} else if next.lastDescendant == 0 {
				next.isHeader = true // the search has yet to leave it
			}
			continue
		}
		n.lastDescendant = found
		g.postorder = append(g.postorder, b)
		if n.isHeader {
			g.headers = append(g.headers, b)
		}
		if b == 0 {
			break
		}
		b = n.parent
	}
	if int(found) < len(nodes) {
		g.unrankUnreachable()
	}
}

func (n *node) discover(b, parent, number uint32) {
	n.number = number
	n.parent = parent
	n.outer = NoLoop
	n.collapsedInto = b
	n.size = 1
}

func (g *Graph) unrankUnreachable() {
	for b := range g.nodes {
		if g.nodes[b].number == 0 {
			g.nodes[b].rank = unranked
		}
	}
}

// rankBlocks gives each block the next rank in the loop around it. A header takes room for its whole loop.
func (g *Graph) rankBlocks() {
	g.ranked = arena.Resize(g.ranked, len(g.postorder))
	var function node // it stands for a loop around the blocks that are in none
	for _, b := range slices.Backward(g.postorder) {
		n := &g.nodes[b]
		outer := &function
		if n.outer != NoLoop {
			outer = &g.nodes[n.outer]
		}
		n.rank = outer.nextRank
		n.nextRank = n.rank + 1
		n.depth = min(outer.depth+1, maxScaledDepth+1)
		outer.nextRank += n.size
		g.ranked[n.rank] = b
	}
}
