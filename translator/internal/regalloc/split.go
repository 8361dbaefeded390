package regalloc

import "example.com/sz/translator/internal/mir"

// A splitter makes the plans of a bundle that cannot have one register for life.
//
// It picks a register, and decides for each block whether the bundle is in it on entry. That
// spares a load if the block, or what follows it, uses the bundle before something else needs the
// register. It costs a load on each edge that comes without it. All blocks start out chosen, and
// those that don't pay drop out.
type splitter struct {
	split []mir.Reg
	parts []part
	// partOf is by block: one more than an index in parts, or zero.
	partOf []uint32
	// firstPlan and firstTail are by block: the heads of its lists of plans, those that hold on entry
	// and the others. Index zero ends a list.
	firstPlan, firstTail []uint32
	plans                []plan
}

// A plan keeps a split bundle in a register, within one block.
type plan struct {
	bundle         mir.Reg
	from, to, next uint32
	reg            uint8
	// If atEntry is set, it is there from the start. If dirty is, its slot may be stale by then.
	atEntry, dirty bool
	// lazy plans pass a bundle on to each other without storing it.
	lazy bool
}

// A part is a bundle's life within one block, holes included.
type part struct {
	block, from, to uint32
	busy            mir.RegSet
	frequency       float32
	// uses counts occurrences, and planned is set once an earlier register has served it.
	uses    uint32
	planned bool
	choice
}

// A choice is what the register at hand could do for a part.
type choice struct {
	// The register is free up to headLimit, and again from tailLimit on.
	headLimit, tailLimit uint32
	// The occurrences before headLimit stop at headEnd. Those from tailLimit on are from tailStart to tailEnd.
	headEnd, tailStart, tailEnd uint32
	defs                        uint32
	// benefit and cost are those of entering the block with the register.
	benefit, cost float32
	// group leads to one part among those whose choices depend on each other, and that one has their gain.
	group  uint32
	gain   float32
	enters bool
}

const (
	// maxRounds is the number of registers that one bundle may have in different places.
	maxRounds = 3
	// minReuse is how many occurrences for each definition make plans worth their time.
	minReuse = 2.5
)

func (p *part) isClear() bool { return p.headLimit == p.to }

// passesThrough reports whether the part leaves with the register only if it enters with it.
func (p *part) passesThrough() bool { return p.isClear() && p.uses == 0 }

func (p *part) leaves() bool { return p.tailEnd != 0 || p.enters && p.isClear() }

func (a *Global) splitBundle(v mir.Reg) {
	b := &a.bundles[v]
	a.split = append(a.split, v)
	// A value is stored once, which the scan does well enough. Plans are for one that is loaded often.
	once := a.graph.Blocks[a.blockOf[a.occurrences[b.firstOccurrence].position/2]].Frequency
	if b.flags&(isMerged|isHoisted) == 0 && b.weight < minReuse*once || b.flags&isUnbounded != 0 || a.budget <= 0 {
		return
	}
	a.findParts(v)
	for round := range maxRounds {
		a.budget -= len(a.parts)
		r := a.bestRegister(b, float32(round)*minReuse*once)
		if r == 0 {
			break
		}
		a.fit(v, r)
		a.dropUnprofitable()
		if !a.makePlans(v, r) {
			break
		}
	}
	for i := range a.parts {
		a.partOf[a.parts[i].block] = 0
	}
}

func (a *Global) findParts(v mir.Reg) {
	a.parts = a.parts[:0]
	for s := a.bundles[v].first; s != 0; s = a.segments[s].next {
		segment := a.segments[s]
		for block, from, to := a.blockOf[segment.from/2], uint32(0), uint32(0); to < segment.to; block++ {
			from, to = a.span(block)
			if a.partOf[block] == 0 {
				a.parts = append(a.parts, part{block: block, from: max(from, segment.from), frequency: a.graph.Blocks[block].Frequency})
				a.partOf[block] = uint32(len(a.parts))
			}
			a.parts[len(a.parts)-1].to = min(to, segment.to)
		}
	}
	for i := range a.parts {
		p := &a.parts[i]
		p.busy = a.busy.within(p.from, p.to)
	}
	a.eachOccurrence(v, func(p *part, _ *occurrence) { p.uses++ })
}

func (a *Global) eachOccurrence(v mir.Reg, visit func(*part, *occurrence)) {
	for i := a.bundles[v].firstOccurrence; i != 0; i = a.occurrences[i].next {
		if o := &a.occurrences[i]; o.peer == 0 || a.root(o.peer) != v {
			visit(&a.parts[a.partOf[a.blockOf[o.position/2]]-1], o)
		}
	}
}

// bestRegister is the one that is free in most of the blocks that use the bundle, and then in
// most of the others. It is zero unless the blocks without a plan run often enough.
func (a *Global) bestRegister(b *bundle, enough float32) mir.Reg {
	var gain, hottest float32
	for i := range a.parts {
		if p := &a.parts[i]; p.uses > 0 && !p.planned {
			gain, hottest = gain+p.frequency, max(hottest, p.frequency)
		}
	}
	candidates := a.allocatable[b.class]
	if gain < 2*saveCost {
		candidates &^= a.calleeSaved &^ a.f.Clobbered
	}
	if gain <= max(enough, b.weight/64) {
		return 0
	}
	var loss [mir.FirstVirtual]float32
	for i := range a.parts {
		p := &a.parts[i]
		busy, weight := p.busy&candidates, min(p.frequency, hottest)
		switch {
		case p.planned:
			continue
		case p.uses > 0:
			// A call stands in the way of most registers, but leaves them free at the block's ends.
			for r := range ((a.busy.at(p.from) | a.busy.at(p.to-1)) & candidates).All {
				loss[r] += 4 * weight
			}
			weight *= 4
		case busy == candidates:
			continue
		}
		for r := range busy.All {
			loss[r] += weight
		}
	}
	least, best := loss[candidates.First()], mir.RegSet(0)
	for r := range candidates.All {
		if loss[r] < least {
			least, best = loss[r], 0
		}
		if loss[r] == least {
			best |= r.Bit()
		}
	}
	return a.choose(best, b, saveCost)
}

// fit finds how much of each part a register could serve.
func (a *Global) fit(v, r mir.Reg) {
	for i := range a.parts {
		p := &a.parts[i]
		p.choice = choice{headLimit: p.to, tailLimit: p.from, group: uint32(i)}
		switch {
		case p.planned || p.busy.Has(r) && p.uses == 0:
			p.headLimit, p.tailLimit = p.from, p.to
		case p.busy.Has(r):
			p.headLimit, p.tailLimit = a.busy.nextTaken(p.from, r), a.busy.previousTaken(p.to-1, r)+1
		}
	}
	a.eachOccurrence(v, func(p *part, o *occurrence) {
		inHead, inTail := o.position < p.headLimit, o.start() >= p.tailLimit
		if inHead {
			p.headEnd = max(p.headEnd, o.position+1)
		}
		if inTail {
			if p.tailEnd == 0 || o.start() < p.tailStart {
				p.tailStart = o.start()
			}
			p.tailEnd = max(p.tailEnd, o.position+1)
		}
		if o.isDef && (inHead || inTail) {
			p.defs++
		}
	})
	for i := range a.parts {
		p := &a.parts[i]
		block := &a.graph.Blocks[p.block]
		p.enters = p.from == 2*block.Start && (p.headEnd != 0 || p.isClear()) && !a.isBarred(p.block) && p.block != 0
	}
}

// isBarred reports whether edges into a block can carry no moves.
func (a *Global) isBarred(block uint32) bool {
	return a.graph.Blocks[block].HasFixedLabel && len(a.graph.InEdges(block)) > 1
}

// partAt is the part in a block, or nil.
func (a *Global) partAt(block uint32) *part {
	if i := a.partOf[block]; i != 0 {
		return &a.parts[i-1]
	}
	return nil
}

func (a *Global) dropUnprofitable() {
	edges := a.graph.Edges
	a.pending = a.pending[:0]
	for i := range a.parts {
		p := &a.parts[i]
		if !p.enters {
			continue
		}
		a.pending = append(a.pending, p.block)
		if p.headEnd != 0 {
			p.benefit = p.frequency
		}
		for _, e := range a.graph.InEdges(p.block) {
			if from := a.partAt(edges[e].From); from == nil || !from.leaves() {
				p.cost += edges[e].Frequency
			} else if from.passesThrough() {
				from.benefit += edges[e].Frequency
			}
		}
	}
	for len(a.pending) > 0 {
		p := a.partAt(a.pending[len(a.pending)-1])
		a.pending = a.pending[:len(a.pending)-1]
		if p.enters && p.benefit-p.cost <= p.frequency/64 {
			a.drop(p)
		}
	}
	a.dropLosingGroups()
}

func (a *Global) drop(p *part) {
	p.enters = false
	for _, e := range a.graph.InEdges(p.block) {
		if edge := &a.graph.Edges[e]; a.partOf[edge.From] != 0 {
			if from := a.partAt(edge.From); from.enters && from.passesThrough() {
				from.benefit, a.pending = from.benefit-edge.Frequency, append(a.pending, edge.From)
			}
		}
	}
	if p.passesThrough() {
		for _, edge := range a.graph.OutEdges(p.block) {
			if to := a.partAt(edge.To); to != nil && to.enters {
				to.cost, a.pending = to.cost+edge.Frequency, append(a.pending, edge.To)
			}
		}
	}
}

// dropLosingGroups catches the cycles whose blocks seem to pay only because of each other.
func (a *Global) dropLosingGroups() {
	for i := range a.parts {
		if p := &a.parts[i]; p.enters && p.passesThrough() {
			for _, edge := range a.graph.OutEdges(p.block) {
				if to := a.partAt(edge.To); to != nil && to.enters {
					a.groupOf(p).group = a.groupOf(to).group
				}
			}
		}
	}
	for i := range a.parts {
		if p := &a.parts[i]; p.enters && p.headEnd != 0 {
			a.groupOf(p).gain += p.frequency*(1-1.0/64) - p.cost
		} else if p.enters {
			a.groupOf(p).gain -= p.cost
		}
	}
	for i := range a.parts {
		p := &a.parts[i]
		p.enters = p.enters && a.groupOf(p).gain > 0
	}
}

func (a *Global) groupOf(p *part) *part {
	for p != &a.parts[p.group] {
		p.group = a.parts[p.group].group
		p = &a.parts[p.group]
	}
	return p
}

// makePlans reserves the register as chosen, and reports whether there was any use for it.
func (a *Global) makePlans(v, r mir.Reg) bool {
	first := len(a.plans)
	// A plan can store after each definition, or lazily on each way out.
	var eagerStores, lazyStores float32
	for i := range a.parts {
		p := &a.parts[i]
		handsOn, leaving := a.handOver(p)
		tailStart, tailEnd := p.tailStart, p.tailEnd
		if handsOn {
			tailEnd = p.to
		}
		switch {
		case p.enters && p.isClear():
			a.addPlan(p, plan{bundle: v, reg: uint8(r), from: p.from, to: tailEnd, atEntry: true})
		case p.enters:
			a.addPlan(p, plan{bundle: v, reg: uint8(r), from: p.from, to: p.headEnd, atEntry: true})
			lazyStores += p.frequency
			fallthrough
		case tailEnd != 0:
			if handsOn || tailEnd > tailStart+2 {
				a.addPlan(p, plan{bundle: v, reg: uint8(r), from: tailStart, to: tailEnd})
			}
		}
		if p.enters || handsOn {
			lazyStores += leaving
			if p.defs > 0 {
				eagerStores += p.frequency
			}
		}
	}
	if lazyStores < eagerStores && a.bundles[v].constant == 0 {
		for i := range a.plans[first:] {
			added := &a.plans[first+i]
			added.lazy, added.dirty = true, added.atEntry
		}
	}
	return len(a.plans) > first
}

// handOver reports whether a part leaves with the register for a block that enters with it, and
// how often it leaves for others that need the bundle.
func (a *Global) handOver(p *part) (handsOn bool, leaving float32) {
	if _, end := a.span(p.block); p.to != end || !p.leaves() {
		return false, 0
	}
	for _, edge := range a.graph.OutEdges(p.block) {
		if to := a.partAt(edge.To); to != nil && to.enters {
			handsOn = true
		} else if to != nil && to.from == 2*a.graph.Blocks[edge.To].Start {
			leaving += edge.Frequency
		}
	}
	return handsOn, leaving
}

func (a *Global) addPlan(p *part, added plan) {
	if added.to <= added.from {
		return
	}
	p.planned = true
	a.busy.take(added.from, added.to, mir.Reg(added.reg))
	a.f.Clobbered |= mir.Reg(added.reg).Bit()
	a.linkPlan(p.block, added)
}

func (a *Global) linkPlan(block uint32, added plan) {
	first := &a.firstTail[block]
	if added.atEntry {
		first = &a.firstPlan[block]
	}
	added.next, *first = *first, uint32(len(a.plans))
	a.plans = append(a.plans, added)
}
