package analysis

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// Dominators is the dominator tree. It is found by the iterative method of Cooper, Harvey and Kennedy, which needs
// only one round if every cycle has one entry.
type Dominators struct {
	nodes    []treeNode
	children lists
	preorder []ir.Block
}

type treeNode struct {
	parent ir.Block
	depth  uint32
	// The block dominates those whose indices in the preorder lie in [first, first+size).
	first, size uint32
}

// Find computes the tree.
func (d *Dominators) Find(f *ir.Func, g *Graph) {
	d.nodes = arena.Remake(d.nodes, len(f.Blocks))
	d.refine(f, g, false)
	d.number(f)
	if d.isReducible(f, g) {
		return
	}
	for changed := true; changed; {
		changed = d.refine(f, g, true)
	}
	d.number(f)
}

// refine makes each block's parent the nearest common ancestor of its predecessors, and reports whether any changed.
func (d *Dominators) refine(f *ir.Func, g *Graph, withBackEdges bool) (changed bool) {
	for _, b := range f.Order[1:] {
		common := None
		// From the last predecessor on, a chain of branches to one block takes a step for each.
		for _, p := range slices.Backward(g.Preds(b)) {
			if !withBackEdges && g.IsBackEdge(p, b) {
				continue
			}
			if common == None {
				common = p
			}
			for p != common {
				if g.Rank(p) > g.Rank(common) {
					p = d.nodes[p].parent
				} else {
					common = d.nodes[common].parent
				}
			}
		}
		changed = changed || d.nodes[b].parent != common
		d.nodes[b].parent = common
	}
	return changed
}

func (d *Dominators) isReducible(f *ir.Func, g *Graph) bool {
	for _, b := range f.Order {
		for _, p := range g.Preds(b) {
			if g.IsBackEdge(p, b) && !d.Dominates(b, p) {
				return false
			}
		}
	}
	return true
}

// number fills in all but the parents.
func (d *Dominators) number(f *ir.Func) {
	d.children.reset(len(f.Blocks))
	for _, b := range f.Order {
		d.nodes[b].size = 1
	}
	for _, b := range slices.Backward(f.Order[1:]) {
		n := &d.nodes[b]
		d.nodes[n.parent].size += n.size
		d.children.count(n.parent)
	}
	d.children.allocate()
	for _, b := range f.Order[1:] {
		d.children.add(d.nodes[b].parent, b)
	}
	d.preorder = arena.Remake(d.preorder, len(f.Order))
	for _, b := range f.Order {
		n := &d.nodes[b]
		d.preorder[n.first] = b
		next := n.first + 1
		for _, c := range d.Children(b) {
			child := &d.nodes[c]
			child.first = next
			child.depth = n.depth + 1
			next += child.size
		}
	}
}

// Parent is the immediate dominator of a block. The entry is its own.
func (d *Dominators) Parent(b ir.Block) ir.Block { return d.nodes[b].parent }

// Children is the blocks that b immediately dominates, sorted by rank.
func (d *Dominators) Children(b ir.Block) []ir.Block { return d.children.of(b) }

// Depth is the number of a block's ancestors.
func (d *Dominators) Depth(b ir.Block) int { return int(d.nodes[b].depth) }

// Dominates reports whether all paths to the reachable block b pass through a. A block dominates itself.
func (d *Dominators) Dominates(a, b ir.Block) bool {
	return d.nodes[b].first-d.nodes[a].first < d.nodes[a].size
}

// Preorder lists each block just before those that it dominates. Siblings are sorted by rank, so the source of
// every edge but a back edge comes before its target.
func (d *Dominators) Preorder() []ir.Block { return d.preorder }
