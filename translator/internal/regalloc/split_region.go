// Splitting must decide, for each block, whether the bundle is in the register on entry. That saves a
// reload if the block, or one after it, uses the bundle before anything interferes. It costs a reload on
// each edge that arrives without it. So the answer for one block depends on those for its neighbours.
//
// The region is the blocks that the bundle enters in the register. It starts with every block from which
// the register could carry the bundle to a use. A block whose cost is not below its benefit drops out, which lowers the
// benefit of its predecessors and raises the cost of its successors, until nothing changes. See split.go for pieces.

package regalloc

import "slices"

// minProfit is what a block must gain from the region, as a share of its frequency.
const minProfit = 1.0 / 64

// chooseRegion sets entersInReg in the pieces where it saves clearly more reloads than it adds.
func (a *Global) chooseRegion() {
	a.growRegion()
	a.recheck = append(a.recheck[:0], a.region...)
	for len(a.recheck) > 0 {
		p := a.recheck[len(a.recheck)-1]
		a.recheck = a.recheck[:len(a.recheck)-1]
		if p.entersInReg && p.isUnprofitable() {
			a.dropFromRegion(p)
		}
	}
	a.region = slices.DeleteFunc(a.region, func(p *piece) bool { return !p.entersInReg })
	a.dropUnprofitableGroups()
}

func (p *piece) isUnprofitable() bool { return p.benefit-p.cost <= p.frequency*minProfit }

// growRegion walks up from the uses that a reload on entry could serve, and finds the benefits and the costs.
func (a *Global) growRegion() {
	a.region = a.region[:0]
	for _, p := range a.used {
		if p.headEnd != 0 && a.canEnterInReg(p) {
			p.entersInReg = true
			p.benefit = p.frequency
			a.region = append(a.region, p)
		}
	}
	edges := a.graph.Edges
	for i := 0; i < len(a.region); i++ {
		p := a.region[i]
		for _, e := range a.graph.InEdges(p.block) {
			edge := &edges[e]
			from := a.pieceOf[edge.From]
			switch {
			case from != nil && from.tailEnd != 0:
			case from == nil || !from.isTransparent() || !from.entersInReg && !a.canEnterInReg(from):
				p.cost += edge.Frequency
			default:
				from.benefit += edge.Frequency
				if !from.entersInReg {
					from.entersInReg = true
					a.region = append(a.region, from)
				}
			}
		}
	}
}

func (a *Global) canEnterInReg(p *piece) bool {
	return p.from == a.blockStart(p.block) && p.block != 0 && !a.hasUnsplittableEdges(p.block)
}

// dropFromRegion removes a piece, and queues the neighbours whose benefit or cost that changes.
func (a *Global) dropFromRegion(p *piece) {
	p.entersInReg = false
	for _, e := range a.graph.InEdges(p.block) {
		edge := &a.graph.Edges[e]
		if from := a.pieceOf[edge.From]; from != nil && from.entersInReg && from.isTransparent() {
			from.benefit -= edge.Frequency
			a.recheckIfUnprofitable(from)
		}
	}
	if !p.isTransparent() {
		return
	}
	for _, edge := range a.graph.OutEdges(p.block) {
		if to := a.pieceOf[edge.To]; to != nil && to.entersInReg {
			to.cost += edge.Frequency
			a.recheckIfUnprofitable(to)
		}
	}
}

func (a *Global) recheckIfUnprofitable(p *piece) {
	if p.isUnprofitable() {
		a.recheck = append(a.recheck, p)
	}
}

// dropUnprofitableGroups catches the cycles whose blocks seem to pay only because of each other. It groups
// each transparent piece with its successors, and counts only the reloads that real uses save.
func (a *Global) dropUnprofitableGroups() {
	for _, p := range a.region {
		if !p.isTransparent() {
			continue
		}
		for _, edge := range a.graph.OutEdges(p.block) {
			if to := a.pieceOf[edge.To]; to != nil && to.entersInReg {
				a.groupOf(p).group = a.groupOf(to).group
			}
		}
	}
	for _, p := range a.region {
		if p.headEnd != 0 {
			a.groupOf(p).gain += p.frequency*(1-minProfit) - p.cost
		} else {
			a.groupOf(p).gain -= p.cost
		}
	}
	for _, p := range a.region {
		p.entersInReg = a.groupOf(p).gain > 0
	}
}

// groupOf finds the root of a piece's group, and shortens the path to it.
func (a *Global) groupOf(p *piece) *piece {
	pieces := a.pieces
	parent := &pieces[p.group]
	for parent.group != p.group {
		p.group = parent.group
		p = &pieces[p.group]
		parent = &pieces[p.group]
	}
	return parent
}
