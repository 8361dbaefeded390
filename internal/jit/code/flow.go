package code

import "slices"

// A flow is the order and the dominators of a draft's blocks.
type flow struct {
	// order lists the reachable blocks, each after one of its predecessors, and so after its dominators.
	order []Block
	// ranks has, for each block, one more than its index in the order, or zero if it is not there.
	ranks []Block
	stack []Block

	// nodes is indexed by rank.
	nodes []node
	// backEdges are those that do not lead to a higher rank.
	backEdges []backEdge
	// Most questions about dominators are answered by a few steps up their tree. Once stepsLeft are spent, subtrees
	// answers them. It is indexed by rank, and empty until then.
	stepsLeft int
	subtrees  []subtree
}

type node struct {
	// parent is the rank of its immediate dominator, or zero while that is unknown. The entry is its own.
	parent Block
	// latest is the rank of the predecessor that the current round has met last, or zero.
	latest Block
}

// A block dominates those whose first lies in [first, first+size). Its children have taken used of those.
type subtree struct{ first, size, used uint32 }

// A backEdge joins two ranks.
type backEdge struct{ from, to Block }

func (d *Draft) successorsOf(b Block, buffer *[2]Block) []Block {
	return d.Successors(&d.Insts[d.blocks[b].terminator], buffer)
}

func (g *flow) isReachable(b Block) bool { return g.ranks[b] != 0 }

// add puts a block at the end of the order.
func (g *flow) add(b Block) {
	g.order = append(g.order, b)
	g.ranks[b] = Block(len(g.order))
}

// analyse starts from the order in which the blocks were ended. That is the better layout, and with structured control
// it needs no search: one round finds the dominators. Any other order gives way to reverse postorder.
//
// The method is that of Cooper, Harvey and Kennedy, but takes the edges by their sources, and so needs no lists of
// predecessors. One round is enough if each back edge leads to a dominator, as in any loop with one entry.
func (g *flow) analyse(d *Draft) {
	if g.ranks[0] == 1 && g.firstRound(d) && !slices.ContainsFunc(g.backEdges, g.bypassesParent) {
		return
	}
	g.reversePostorder(d)
	g.firstRound(d)
	for slices.ContainsFunc(g.backEdges, g.bypassesParent) {
		for _, e := range g.backEdges {
			g.nodes[e.to].parent = g.commonAncestor(g.nodes[e.to].parent, e.from)
		}
		for i := range g.nodes {
			g.nodes[i].latest = 0
		}
		g.followForwardEdges(d)
	}
}

func (g *flow) reversePostorder(d *Draft) {
	// On the stack, this marks a block whose successors are above it.
	const entered = 1 << 31
	ranks := g.ranks
	clear(ranks)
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
	g.order, g.stack = order, stack
}

// dominates reports whether all paths to b pass through a. That holds for any a if there is no path.
func (g *flow) dominates(a, b Block) bool {
	return !g.isReachable(b) || g.isReachable(a) && g.isAncestor(g.ranks[a], g.ranks[b])
}

// isAncestor works on ranks.
func (g *flow) isAncestor(a, b Block) bool {
	for ; b > a && g.stepsLeft > 0; g.stepsLeft-- {
		b = g.nodes[b].parent
	}
	if b <= a {
		return a == b
	}
	if len(g.subtrees) == 0 {
		g.findSubtrees()
	}
	return g.subtrees[b].first-g.subtrees[a].first < g.subtrees[a].size
}

// bypassesParent reports whether an edge shows that its target's parent is not a dominator.
func (g *flow) bypassesParent(e backEdge) bool { return !g.isAncestor(g.nodes[e.to].parent, e.from) }

func (g *flow) firstRound(d *Draft) (isInOrder bool) {
	g.nodes = append(g.nodes[:0], make([]node, len(g.order)+1)...)
	g.nodes[1].parent = 1
	return g.followForwardEdges(d)
}

// followForwardEdges raises each block's parent to an ancestor of its earlier predecessors, and lists the back edges.
// It gives up at a block that has no earlier predecessor, or an edge that leaves the order.
func (g *flow) followForwardEdges(d *Draft) (isInOrder bool) {
	nodes, ranks := g.nodes, g.ranks
	g.backEdges = g.backEdges[:0]
	g.stepsLeft, g.subtrees = len(nodes), g.subtrees[:0]
	var buffer [2]Block
	for i, b := range g.order {
		from := Block(i + 1)
		if nodes[from].parent == 0 {
			return false
		}
		for _, s := range d.successorsOf(b, &buffer) {
			to := ranks[s]
			switch n := &nodes[to]; {
			case to <= from:
				if to == 0 {
					return false
				}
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
	return true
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

// findSubtrees gives each block its range in a preorder of the dominator tree.
func (g *flow) findSubtrees() {
	trees := append(g.subtrees, make([]subtree, len(g.nodes))...)
	for rank := len(trees) - 1; rank > 1; rank-- {
		trees[rank].size++
		trees[g.nodes[rank].parent].size += trees[rank].size
	}
	trees[1].size++
	for rank := 2; rank < len(trees); rank++ {
		parent := &trees[g.nodes[rank].parent]
		trees[rank].first = parent.first + 1 + parent.used
		parent.used += trees[rank].size
	}
	g.subtrees = trees
}
