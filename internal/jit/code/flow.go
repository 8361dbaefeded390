package code

import "slices"

// A flow is the order and the dominators of a draft's blocks.
type flow struct {
	// order lists the reachable blocks in reverse postorder.
	order         []Block
	nodes         []node
	edges         []edge
	stack         []visit
	hasDominators bool
}

type node struct {
	// rank is one more than the block's index in the order, or zero if it is unreachable.
	rank Block
	// parent is the rank of its immediate dominator, or zero while that is unknown.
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

// A visit is a block on the depth-first stack. done counts the successors already visited.
type visit struct {
	block Block
	done  int
}

func (d *Draft) successorsOf(b Block, buffer *[2]Block) []Block {
	return d.Successors(&d.Insts[d.blocks[b].terminator], buffer)
}

func (g *flow) isReachable(b Block) bool { return g.nodes[b].rank != 0 }

func (g *flow) sort(d *Draft) {
	g.nodes = append(g.nodes[:0], make([]node, len(d.blocks))...)
	g.order = g.order[:0]
	g.hasDominators = false
	g.stack = append(g.stack[:0], visit{})
	g.nodes[0].rank = 1
	var buffer [2]Block
	for len(g.stack) > 0 {
		top := &g.stack[len(g.stack)-1]
		successors := d.successorsOf(top.block, &buffer)
		if top.done == len(successors) {
			g.order = append(g.order, top.block)
			g.stack = g.stack[:len(g.stack)-1]
			continue
		}
		// Visiting the successors backwards puts the first one next in the order, where it is the fallthrough.
		top.done++
		if s := successors[len(successors)-top.done]; !g.isReachable(s) {
			g.nodes[s].rank = 1
			g.stack = append(g.stack, visit{block: s})
		}
	}
	slices.Reverse(g.order)
	for i, b := range g.order {
		g.nodes[b].rank = Block(i + 1)
	}
}

func (g *flow) ranked(rank Block) *node { return &g.nodes[g.order[rank-1]] }

// dominates reports whether all paths to b pass through a. That holds for any a if there is no path.
func (g *flow) dominates(d *Draft, a, b Block) bool {
	if !g.hasDominators {
		g.findPredecessors(d)
		for again := true; again; {
			again = g.refine()
		}
		g.number()
		g.hasDominators = true
	}
	return !g.isReachable(b) || g.nodes[b].first-g.nodes[a].first < g.nodes[a].size
}

// findPredecessors lists each block's, from the last to the first.
func (g *flow) findPredecessors(d *Draft) {
	g.edges = append(g.edges[:0], edge{})
	var buffer [2]Block
	for i, b := range g.order {
		for _, s := range d.successorsOf(b, &buffer) {
			g.edges = append(g.edges, edge{from: Block(i + 1), next: g.nodes[s].firstEdge})
			g.nodes[s].firstEdge = uint32(len(g.edges) - 1)
		}
	}
}

// refine is one round of the method of Cooper, Harvey and Kennedy: each block's parent becomes the nearest common
// ancestor of those predecessors that have one. It reports whether another round is needed.
func (g *flow) refine() (again bool) {
	for _, b := range g.order[1:] {
		n := &g.nodes[b]
		var common Block
		// From the last predecessor on, a chain of branches to one block takes a step for each.
		for e := n.firstEdge; e != 0; e = g.edges[e].next {
			switch from := g.edges[e].from; {
			case from != 1 && g.ranked(from).parent == 0:
				again = true
			case common == 0:
				common = from
			default:
				common = g.commonAncestor(common, from)
			}
		}
		again = again || n.parent != 0 && n.parent != common
		n.parent = common
	}
	return again
}

// commonAncestor works on ranks.
func (g *flow) commonAncestor(a, b Block) Block {
	for a != b {
		if a > b {
			a = g.ranked(a).parent
		} else {
			b = g.ranked(b).parent
		}
	}
	return a
}

// number gives each block its range in a preorder of the dominator tree.
func (g *flow) number() {
	for _, b := range slices.Backward(g.order) {
		n := &g.nodes[b]
		n.size++
		if b != 0 {
			g.ranked(n.parent).size += n.size
		}
	}
	for _, b := range g.order[1:] {
		n := &g.nodes[b]
		parent := g.ranked(n.parent)
		n.first = parent.first + 1 + parent.used
		parent.used += n.size
	}
}
