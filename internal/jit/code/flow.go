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
	// backEdges are those that do not lead to a higher rank.
	backEdges []backEdge
}

type node struct {
	// parent is the rank of its immediate dominator, or zero while that is unknown. The entry is its own.
	parent Block
	// The block dominates those whose first lies in [first, first+size). Its children have taken used of those.
	first, size, used uint32
	// latest is the rank of the predecessor that the current round has met last, or zero.
	latest Block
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

// findDominators uses the method of Cooper, Harvey and Kennedy, but takes the edges by their sources, and so needs no
// lists of predecessors. One round is enough if each back edge leads to a dominator, as in any loop with one entry.
func (g *flow) findDominators(d *Draft) {
	g.nodes = append(g.nodes[:0], make([]node, len(g.order)+1)...)
	g.nodes[1].parent = 1
	g.followForwardEdges(d)
	g.number()
	for slices.ContainsFunc(g.backEdges, g.bypassesParent) {
		for _, e := range g.backEdges {
			g.nodes[e.to].parent = g.commonAncestor(g.nodes[e.to].parent, e.from)
		}
		for i := range g.nodes {
			g.nodes[i] = node{parent: g.nodes[i].parent}
		}
		g.followForwardEdges(d)
		g.number()
	}
}

// bypassesParent reports whether an edge shows that its target's parent is not a dominator.
func (g *flow) bypassesParent(e backEdge) bool { return !g.isAncestor(g.nodes[e.to].parent, e.from) }

// followForwardEdges raises each block's parent to an ancestor of its earlier predecessors, and lists the back edges.
func (g *flow) followForwardEdges(d *Draft) {
	nodes, ranks := g.nodes, g.ranks
	g.backEdges = g.backEdges[:0]
	var buffer [2]Block
	for i, b := range g.order {
		from := Block(i + 1)
		for _, s := range d.successorsOf(b, &buffer) {
			to := ranks[s]
			switch n := &nodes[to]; {
			case to <= from:
				g.backEdges = append(g.backEdges, backEdge{from, to})
			case n.parent == 0:
				n.parent, n.latest = from, from
			case n.latest == 0:
				n.parent, n.latest = g.commonAncestor(n.parent, from), from
			default:
				// Both are ancestors of the latest. From that, a chain of branches to one block takes a step for each.
				n.parent, n.latest = min(n.parent, g.commonAncestor(n.latest, from)), from
			}
		}
	}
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
