// The two ends of an edge may disagree on where a value is. The source block ends with whatever the cache
// holds, while the target expects its entry reservations in their registers, every other split bundle in
// its slot, and its phis set. Resolution lists the moves that repair this, as one parallel move.
//
// The moves of the edge that falls through follow the block's exit. Any other edge that needs moves is
// split: its branch is redirected to a stub, which makes them and jumps on.
//
//	    branch if equal to stub
//	    ...                         the moves for next
//	    jump next
//	stub:
//	    ...                         the moves for taken
//	    jump taken
//
// Block layout later removes the jumps that it can. A block with one predecessor, which comes before it,
// needs few moves: it inherits the predecessor's cache.

package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

type resolver struct {
	// labels is indexed by block: the label of its code.
	labels []mir.LabelID
	// stubLabels is indexed by block: where the edge to it from the current BranchTargets starts.
	stubLabels []mir.LabelID

	parallelMove
	// inherited is the cached registers that the edge's target takes over as they are.
	inherited mir.RegSet
	// unavailable is the registers that the edge's moves cannot use as temporaries.
	unavailable mir.RegSet
}

func (a *Global) labelBlocks() {
	blocks := a.graph.Blocks
	a.labels = arena.Resize(a.labels, len(blocks))
	for b := range uint32(len(blocks)) {
		// If just one edge uses a fixed label, the label goes to that edge's stub.
		stubTakesLabel := blocks[b].HasFixedLabel && !a.hasUnsplittableEdges(b)
		if first := &a.input[blocks[b].Start]; first.IsLabel() && !stubTakesLabel {
			a.labels[b] = first.Label()
		} else {
			a.labels[b] = a.f.NewLabel()
		}
	}
}

// canInherit reports whether an edge's target can start with whatever the source has in the cache.
func (a *Global) canInherit(edge *flow.Edge) bool {
	return edge.To > edge.From && len(a.graph.InEdges(edge.To)) == 1
}

// spillBeforeExit makes once the spills that a block's edges would each need, or could not carry.
func (a *Global) spillBeforeExit(b uint32) {
	exits := a.graph.OutEdges(b)
	for i := range exits {
		edge := &exits[i]
		regs := a.dirty
		if !a.hasUnsplittableEdges(edge.To) {
			if len(exits) <= 2 && a.canInherit(edge) {
				continue
			}
			regs &^= a.spillsLazily & a.reserved
		}
		for r := range regs.All {
			a.spill(r, a.blockStart(edge.To))
		}
	}
}

// leaveBlock emits a block's terminator, the edge that falls through, and then the stubs of the other edges.
func (a *Global) leaveBlock(b uint32) {
	block := &a.graph.Blocks[b]
	exits := a.graph.OutEdges(b)
	branches := block.Terminator < block.End && a.input[block.Terminator].Op != mir.Edge
	if branches {
		in := &a.input[block.Terminator]
		if a.machine.Traits[in.Op]&mir.Branches != 0 {
			if a.dirty != 0 {
				a.spillBeforeExit(b)
			}
			in.SetOdds(mir.OddsOf(exits[0].Frequency / max(block.Frequency, flow.MinFrequency)))
		}
		a.emitTerminator(block.Terminator)
	}
	terminator := len(a.f.Insts) - 1
	if block.FallsThrough {
		a.emitFallthrough(block, &exits[len(exits)-1], branches)
		exits = exits[:len(exits)-1]
	}
	if len(exits) == 0 {
		return
	}
	switch in := &a.input[block.Terminator]; {
	case in.Op == mir.BranchTargets:
		a.emitTargetStubs(in, exits)
	case a.agreesWith(exits[0].To):
		a.f.Insts[terminator].SetLabel(a.labels[exits[0].To])
	default:
		label := a.emitStub(&exits[0], false)
		a.f.Insts[terminator].SetLabel(label)
	}
}

// emitTerminator emits the instruction that names a block's successors. Nothing can follow it, so a branch on
// registers must get them without scavenging. The scratch registers make sure of that.
func (a *Global) emitTerminator(i uint32) {
	in := &a.input[i]
	if in.Use[0] == 0 {
		a.position = 2 * i
		a.markOrigin(i)
		a.f.Append(in)
		return
	}
	a.rewriteInsts(i, i+1)
	if a.f.Insts[len(a.f.Insts)-1].Op != in.Op {
		ir.FailInternal("no register is free for the operand of a branch")
	}
}

// emitFallthrough emits the last edge of a block, which is the only one that can set phis.
func (a *Global) emitFallthrough(block *flow.Block, edge *flow.Edge, followsBranch bool) {
	var phis []mir.Move
	last := &a.input[block.End-1]
	if last.Op == mir.Edge {
		phis = a.f.MovesOf(last)
	}
	if a.agreesWith(edge.To) && a.areInPlace(phis) {
		if len(phis) > 0 {
			a.markOrigin(block.End - 1)
		}
		a.emitJump(a.labels[edge.To], last)
		return
	}
	a.resolveEdge(edge, phis)
	if followsBranch && len(a.moves) > 0 {
		// Layout expects a branch to be followed by just a jump, so the moves get a block of their own.
		label := a.f.NewLabel()
		a.emitJump(label, last)
		a.emitLabel(label, edge.Frequency)
	}
	a.emitEdgeMoves(edge)
	if len(phis) > 0 {
		a.markOrigin(block.End - 1)
	}
	a.emitJump(a.labels[edge.To], last)
}

// agreesWith reports whether nothing is cached, and a block expects just that. An edge to it then needs no repair.
func (a *Global) agreesWith(b uint32) bool { return a.cached == 0 && a.entryReservations[b] == 0 }

// areInPlace reports whether each phi has the location of its source.
func (a *Global) areInPlace(phis []mir.Move) bool {
	for _, phi := range phis {
		if a.root(phi.To) != a.root(phi.From) {
			return false
		}
	}
	return true
}

// emitTargetStubs emits the stubs of a BranchTargets, and redirects the entries of a jump table to them.
func (a *Global) emitTargetStubs(list *mir.Inst, exits []flow.Edge) {
	if len(a.stubLabels) < len(a.graph.Blocks) {
		a.stubLabels = arena.Remake(a.stubLabels, len(a.graph.Blocks))
	}
	for i := range exits {
		a.stubLabels[exits[i].To] = a.emitStub(&exits[i], !list.IsJumpTable())
	}
	if list.IsJumpTable() {
		targets := a.f.TargetsOf(list)
		for i, label := range targets {
			targets[i] = a.stubLabels[a.graph.BlockAt[label]]
		}
	}
}

// emitStub splits an edge if it has to, and returns the label that the edge's branch must go to.
func (a *Global) emitStub(edge *flow.Edge, hasFixedLabel bool) mir.LabelID {
	a.resolveEdge(edge, nil)
	var label mir.LabelID
	switch hasMoves := len(a.moves) > 0; {
	case hasFixedLabel && !a.hasUnsplittableEdges(edge.To):
		label = a.input[a.graph.Blocks[edge.To].Start].Label()
	case hasFixedLabel && hasMoves:
		ir.FailInternal("an edge that cannot be split needs moves")
	case hasMoves:
		label = a.f.NewLabel()
	default:
		a.emitEdgeMoves(edge) // there are none, but the target may inherit registers
		return a.labels[edge.To]
	}
	a.emitLabel(label, edge.Frequency)
	a.emitEdgeMoves(edge)
	a.emitJump(a.labels[edge.To], &a.input[a.graph.Blocks[edge.From].End-1])
	return label
}

// resolveEdge sets a.moves and a.inherited to what turns the current state into the one that an edge's
// target starts with.
func (a *Global) resolveEdge(edge *flow.Edge, phis []mir.Move) {
	a.moves = a.moves[:0]
	a.inherited = 0
	if len(phis) == 0 && a.agreesWith(edge.To) {
		return
	}
	if len(phis) > 0 {
		a.resolvePhis(edge.To, phis)
	}
	canInherit := a.canInherit(edge)

	// Fill the target's reserved registers.
	var resolved mir.RegSet
	for i := a.entryReservations[edge.To]; i != 0; i = a.reservations[i].next {
		res := &a.reservations[i]
		b := &a.bundles[res.bundle]
		if b.flags&isRedefined != 0 {
			continue
		}
		a.addMove(location(res.reg), b.class, mir.Move{From: res.bundle})
		from := mir.Reg(b.cachedIn)
		resolved |= from.Bit()
		if !a.dirty.Has(from) || res.dirty {
			continue
		}
		if canInherit {
			res.dirty = true
		} else {
			a.addSpill(res.bundle)
		}
	}

	// The rest of the cache is inherited, spilled or dropped.
	start := a.blockStart(edge.To)
	for r := range (a.cached &^ resolved).All {
		b := &a.bundles[a.holder[r]]
		isDirty := a.dirty.Has(r)
		if b.flags&isRedefined != 0 || !canInherit && !isDirty || !a.isLive(b, start) {
			continue
		}
		if canInherit && !a.busy.at(start).Has(r) && len(phis) == 0 {
			a.inherited |= r.Bit()
		} else if isDirty {
			a.addSpill(a.holder[r])
		}
	}
	for _, phi := range phis {
		a.bundles[a.root(phi.To)].flags &^= isRedefined
	}
}

// resolvePhis adds the moves that set a block's phis, and marks the split ones as isRedefined.
func (a *Global) resolvePhis(to uint32, phis []mir.Move) {
	var reserved mir.RegSet
	for i := a.entryReservations[to]; i != 0; i = a.reservations[i].next {
		res := &a.reservations[i]
		a.bundles[res.bundle].reservation = i
		reserved |= mir.Reg(res.reg).Bit()
	}
	start := a.blockStart(to)
	for _, phi := range phis {
		v := a.root(phi.To)
		b := &a.bundles[v]
		switch r := a.assigned[v]; {
		case a.root(phi.From) == v:
			// The move was coalesced.
		case r != isSplit && reserved.Has(mir.Reg(r)):
			// The phi is dead, or its register could not be reserved for another bundle.
		case r != isSplit:
			a.addMove(location(r), b.class, phi)
		default:
			res := &a.reservations[b.reservation]
			entersInReg := res.atEntry && res.from == start
			if entersInReg {
				a.addMove(location(res.reg), b.class, phi)
			}
			if !entersInReg || !res.dirty {
				a.addMove(slotLocation(a.slotOf(b)), b.class, phi)
			}
			b.flags |= isRedefined
		}
	}
}
