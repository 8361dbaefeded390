package code

import "slices"

// A flow is the order and the dominators of a draft's blocks.
type flow struct {
	// order lists the reachable blocks in reverse postorder.
	order         []Block
	nodes         []node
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
}

// A visit is a block on the depth-first stack. done counts the successors already visited.
type visit struct {
	block Block
	done  int
}

func (d *Draft) successorsOf(b Block, buffer *[2]Block) []Block {
	return d.successors(&d.Insts[d.blocks[b].terminator], buffer)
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
		for changed := true; changed; {
			changed = g.refine(d)
		}
		g.number()
		g.hasDominators = true
	}
	return !g.isReachable(b) || g.nodes[b].first-g.nodes[a].first < g.nodes[a].size
}

// refine is one round of the method of Cooper, Harvey and Kennedy, edge by edge: it moves each block's parent up to
// the nearest common ancestor of its predecessors. It reports whether another round is needed.
func (g *flow) refine(d *Draft) (changed bool) {
	var buffer [2]Block
	for i, b := range g.order {
		for _, s := range d.successorsOf(b, &buffer) {
			successor := &g.nodes[s]
			common, other := Block(i+1), successor.parent
			for other != 0 && other != common {
				if other > common {
					other = g.ranked(other).parent
				} else {
					common = g.ranked(common).parent
				}
			}
			// Only a change to a block that this round has passed can have been missed.
			changed = changed || common != successor.parent && int(successor.rank) <= i+1
			successor.parent = common
		}
	}
	return changed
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
