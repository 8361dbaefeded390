package code

import "slices"

// A flow is the order and the dominators of a draft's blocks.
type flow struct {
	// order lists the reachable blocks in reverse postorder.
	order []Block
	// ranks has, for each block, one more than its index in the order, or zero if it is unreachable.
	ranks []Block
	stack []Block

	// nodes is indexed by rank, and is empty until the dominators are needed.
	nodes []node
	edges []edge
	// backEdges are those that do not lead to a higher rank.
	backEdges []backEdge
}

type node struct {
	// parent is the rank of its immediate dominator, or zero while that is unknown. The entry is its own.
	parent Block
	// The block dominates those whose first lies in [first, first+size). Its children have taken used of those.
	first, size, used uint32
	firstEdge         uint32
}

// An edge is one in a list of those that lead to a block. Zero ends the list.
type edge struct {
	// from is a rank.
	from Block
	next uint32
}

// A backEdge joins two ranks.
type backEdge struct{ from, to Block }

func (d *Draft) successorsOf(b Block, buffer *[2]Block) []Block {
	return d.Successors(&d.Insts[d.blocks[b].terminator], buffer)
}

func (g *flow) isReachable(b Block) bool { return g.ranks[b] != 0 }

func (g *flow) sort(d *Draft) {
	// On the stack, this marks a block whose successors are above it.
	const entered = 1 << 31
	ranks := append(g.ranks[:0], make([]Block, len(d.blocks))...)
	order, stack := g.order[:0], append(g.stack[:0], 0)
	var buffer [2]Block
	for len(stack) > 0 {
		top := len(stack) - 1
		switch b := stack[top]; {
		case b&entered != 0:
			order = append(order, b&^entered)
			stack = stack[:top]
		case ranks[b] != 0:
			stack = stack[:top]
		default:
			ranks[b] = 1
			stack[top] |= entered
			// Visiting the successors backwards puts the first one next in the order, where it is the fallthrough.
			for _, s := range d.successorsOf(b, &buffer) {
				if ranks[s] == 0 {
					stack = append(stack, s)
				}
			}
		}
	}
	slices.Reverse(order)
	for i, b := range order {
		ranks[b] = Block(i + 1)
	}
	g.order, g.ranks = order, ranks
	g.stack = stack
	g.nodes = g.nodes[:0]
}

// dominates reports whether all paths to b pass through a. That holds for any a if there is no path.
func (g *flow) dominates(d *Draft, a, b Block) bool {
	if len(g.nodes) == 0 {
		g.findDominators(d)
	}
	return !g.isReachable(b) || g.isAncestor(g.ranks[a], g.ranks[b])
}

// isAncestor works on ranks. That of an unreachable block is the ancestor of none.
func (g *flow) isAncestor(a, b Block) bool {
	return g.nodes[b].first-g.nodes[a].first < g.nodes[a].size
}

// findDominators uses the method of Cooper, Harvey and Kennedy. Its first round sees no back edges, and is the only one
// if each of those leads to a dominator, as in any loop with one entry.
func (g *flow) findDominators(d *Draft) {
	g.findPredecessors(d)
	g.nodes[1].parent = 1
	g.refine()
	g.number()
	if !slices.ContainsFunc(g.backEdges, func(e backEdge) bool { return !g.isAncestor(e.to, e.from) }) {
		return
	}
	for hasChanged := true; hasChanged; {
		hasChanged = g.refine()
	}
	for i := range g.nodes {
		g.nodes[i].size, g.nodes[i].used = 0, 0
	}
	g.number()
}

// findPredecessors lists each block's, from the last to the first.
func (g *flow) findPredecessors(d *Draft) {
	nodes := append(g.nodes[:0], make([]node, len(g.order)+1)...)
	edges := append(g.edges[:0], edge{})
	g.backEdges = g.backEdges[:0]
	var buffer [2]Block
	for i, b := range g.order {
		for _, s := range d.successorsOf(b, &buffer) {
			from, to := Block(i+1), g.ranks[s]
			edges = append(edges, edge{from, nodes[to].firstEdge})
			nodes[to].firstEdge = uint32(len(edges) - 1)
			if to <= from {
				g.backEdges = append(g.backEdges, backEdge{from, to})
			}
		}
	}
	g.nodes, g.edges = nodes, edges
}

// refine is one round: each block's parent becomes the nearest common ancestor of those predecessors that have one.
func (g *flow) refine() (hasChanged bool) {
	nodes, edges := g.nodes, g.edges
	for rank := 2; rank < len(nodes); rank++ {
		n := &nodes[rank]
		var common Block
		// From the last predecessor on, a chain of branches to one block takes a step for each.
		for e := n.firstEdge; e != 0; e = edges[e].next {
			switch from := edges[e].from; {
			case nodes[from].parent == 0:
			case common == 0:
				common = from
			default:
				common = g.commonAncestor(common, from)
			}
		}
		hasChanged = hasChanged || n.parent != common
		n.parent = common
	}
	return hasChanged
}

// commonAncestor works on ranks.
func (g *flow) commonAncestor(a, b Block) Block {
	for a != b {
		if a > b {
			a = g.nodes[a].parent
		} else {
			b = g.nodes[b].parent
		}
	}
	return a
}

// number gives each block its range in a preorder of the dominator tree.
func (g *flow) number() {
	nodes := g.nodes
	for rank := len(nodes) - 1; rank > 1; rank-- {
		n := &nodes[rank]
		n.size++
		nodes[n.parent].size += n.size
	}
	nodes[1].size++
	for rank := 2; rank < len(nodes); rank++ {
		n := &nodes[rank]
		parent := &nodes[n.parent]
		n.first = parent.first + 1 + parent.used
		parent.used += n.size
	}
}
