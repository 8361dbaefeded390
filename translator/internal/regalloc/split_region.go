// Splitting must decide, for each block, whether the bundle is in the register on entry. That saves a
// reload if the block, or one after it, uses the bundle before anything interferes. It costs a reload on
// each edge that arrives without it. So the answer for one block depends on those for its neighbours.
//
// The region is the blocks that the bundle enters in the register. It starts with every block that could
// be in it. A block whose cost is not below its benefit drops out, which lowers the benefit of its
// predecessors and raises the cost of its successors, until nothing changes. See split.go for pieces.

package regalloc

// minProfit is what a block must gain from the region, as a share of its frequency.
const minProfit = 1.0 / 64

// chooseRegion clears entersInReg in the pieces where it adds about as many reloads as it saves, or more.
func (a *Global) chooseRegion() {
	edges := a.graph.Edges
	a.recheck = a.recheck[:0]
	for i := range a.pieces {
		p := &a.pieces[i]
		if !p.entersInReg {
			continue
		}
		a.recheck = append(a.recheck, p.block)
		if p.headEnd != 0 {
			p.benefit = p.frequency
		}
		for _, e := range a.graph.InEdges(p.block) {
			if from := a.pieceIn(edges[e].From); from == nil || !from.leavesInReg() {
				p.cost += edges[e].Frequency
			} else if from.isTransparent() {
				from.benefit += edges[e].Frequency
			}
		}
	}
	for len(a.recheck) > 0 {
		p := a.pieceIn(a.recheck[len(a.recheck)-1])
		a.recheck = a.recheck[:len(a.recheck)-1]
		if p.entersInReg && p.benefit-p.cost <= p.frequency*minProfit {
			a.dropFromRegion(p)
		}
	}
	a.dropUnprofitableGroups()
}

// dropFromRegion removes a piece, and queues the neighbours whose benefit or cost that changes.
func (a *Global) dropFromRegion(p *piece) {
	p.entersInReg = false
	for _, e := range a.graph.InEdges(p.block) {
		edge := &a.graph.Edges[e]
		if from := a.pieceIn(edge.From); from != nil && from.entersInReg && from.isTransparent() {
			from.benefit -= edge.Frequency
			a.recheck = append(a.recheck, edge.From)
		}
	}
	if !p.isTransparent() {
		return
	}
	for _, edge := range a.graph.OutEdges(p.block) {
		if to := a.pieceIn(edge.To); to != nil && to.entersInReg {
			to.cost += edge.Frequency
			a.recheck = append(a.recheck, edge.To)
		}
	}
}

// dropUnprofitableGroups catches the cycles whose blocks seem to pay only because of each other. It groups
// each transparent piece with its successors, and counts only the reloads that real uses save.
func (a *Global) dropUnprofitableGroups() {
	for i := range a.pieces {
		p := &a.pieces[i]
		if !p.entersInReg || !p.isTransparent() {
			continue
		}
		for _, edge := range a.graph.OutEdges(p.block) {
			if to := a.pieceIn(edge.To); to != nil && to.entersInReg {
				a.groupOf(p).group = a.groupOf(to).group
			}
		}
	}
	for i := range a.pieces {
		switch p := &a.pieces[i]; {
		case !p.entersInReg:
		case p.headEnd != 0:
			a.groupOf(p).gain += p.frequency*(1-minProfit) - p.cost
		default:
			a.groupOf(p).gain -= p.cost
		}
	}
	for i := range a.pieces {
		p := &a.pieces[i]
		p.entersInReg = p.entersInReg && a.groupOf(p).gain > 0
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
