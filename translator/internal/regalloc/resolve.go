package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// inherits reports whether a block can start with whatever its predecessor has in registers.
func (a *Global) inherits(edge *flow.Edge) bool {
	return edge.To > edge.From && len(a.graph.InEdges(edge.To)) == 1
}

// storeBeforeLeaving makes once the stores that would otherwise be needed on edges.
func (a *Global) storeBeforeLeaving(b uint32) {
	if a.dirty == 0 {
		return
	}
	exits := a.graph.OutEdges(b)
	for i := range exits {
		start, _ := a.span(exits[i].To)
		regs := a.dirty
		if !a.isBarred(exits[i].To) {
			regs &^= a.lazy & a.planned
			if len(exits) <= 2 && a.inherits(&exits[i]) {
				continue
			}
		}
		for r := range regs.All {
			a.store(r, start)
		}
	}
}

// leaveBlock writes a block's exit, the moves of the edge that goes on, and then a stub for each
// other edge that needs moves.
func (a *Global) leaveBlock(b uint32) {
	block, exits := &a.graph.Blocks[b], a.graph.OutEdges(b)
	exit, named := -1, exits
	if block.FallsThrough {
		named = exits[:len(exits)-1]
	}
	if block.Terminator < block.End && a.input[block.Terminator].Op != mir.Edge {
		in := &a.input[block.Terminator]
		if a.machine.Traits[in.Op]&mir.Branches != 0 {
			a.storeBeforeLeaving(b)
			in.SetOdds(mir.OddsOf(exits[0].Frequency / max(block.Frequency, flow.MinFrequency)))
		}
		a.position = 2 * block.Terminator
		a.emit(in, 0, 0, 0, 0)
		exit = len(a.f.Insts) - 1
	}
	if block.FallsThrough {
		onward, last := &exits[len(exits)-1], &a.input[block.End-1]
		var phis []mir.Move
		if last.Op == mir.Edge {
			phis = a.f.MovesOf(last)
		}
		if a.reconcile(onward, phis) && exit >= 0 {
			label := a.f.NewLabel()
			a.f.Add(mir.Jump, 0).SetLabel(label)
			a.emitLabel(label, onward.Frequency)
		}
		a.emitMoves(onward)
		if len(phis) > 0 {
			a.markOrigin(block.End - 1)
		}
		a.f.Add(mir.Jump, 0).SetLabel(a.labels[onward.To])
	}
	if len(named) == 0 {
		return
	}
	if in := a.f.Insts[exit]; in.Op != mir.BranchTargets {
		label := a.stub(&named[0], false)
		a.f.Insts[exit].SetLabel(label)
	} else {
		a.targetStubs(&in, named)
	}
}

func (a *Global) targetStubs(list *mir.Inst, exits []flow.Edge) {
	if len(a.stubAt) < len(a.graph.Blocks) {
		a.stubAt = arena.Remake(a.stubAt, len(a.graph.Blocks))
	}
	for i := range exits {
		a.stubAt[exits[i].To] = a.stub(&exits[i], !list.IsJumpTable())
	}
	if targets := a.f.TargetsOf(list); list.IsJumpTable() {
		for i, label := range targets {
			targets[i] = a.stubAt[a.graph.BlockAt[label]]
		}
	}
}

// stub gives the label at which an edge starts.
func (a *Global) stub(edge *flow.Edge, hasFixedLabel bool) mir.LabelID {
	var label mir.LabelID
	switch hasMoves := a.reconcile(edge, nil); {
	case hasFixedLabel && !a.isBarred(edge.To):
		label = a.input[a.graph.Blocks[edge.To].Start].Label()
	case hasFixedLabel && hasMoves:
		ir.FailInternal("an edge that cannot be split needs moves")
	case hasMoves:
		label = a.f.NewLabel()
	default:
		a.emitMoves(edge)
		return a.labels[edge.To]
	}
	a.emitLabel(label, edge.Frequency)
	a.emitMoves(edge)
	a.f.Add(mir.Jump, 0).SetLabel(a.labels[edge.To])
	return label
}

// reconcile lists the moves that take the state at hand to the one that a block starts with, and
// reports whether there are any.
func (a *Global) reconcile(edge *flow.Edge, phis []mir.Move) bool {
	a.moves, a.heirs = a.moves[:0], 0
	if len(phis) == 0 && a.held == 0 && a.firstPlan[edge.To] == 0 {
		return false
	}
	start, _ := a.span(edge.To)
	a.reconcilePhis(edge.To, phis)
	inherits, settled := a.inherits(edge), mir.RegSet(0)
	for i := a.firstPlan[edge.To]; i != 0; i = a.plans[i].next {
		p := &a.plans[i]
		b := &a.bundles[p.bundle]
		if b.flags&isRedefined != 0 {
			continue
		}
		at := mir.Reg(b.at)
		a.addMove(location(p.reg), b.class, mir.Move{From: p.bundle})
		settled |= at.Bit()
		if a.dirty.Has(at) && !p.dirty {
			p.dirty = inherits
			if !inherits {
				a.addMove(slotLocation(a.slotOf(b)), b.class, mir.Move{From: p.bundle})
			}
		}
	}
	for r := range (a.held &^ settled).All {
		switch b := &a.bundles[a.holder[r]]; {
		case b.flags&isRedefined != 0 || !inherits && !a.dirty.Has(r) || !a.isLive(b, start):
		case inherits && !a.busy.at(start).Has(r) && len(phis) == 0:
			a.heirs |= r.Bit()
		case a.dirty.Has(r):
			a.addMove(slotLocation(a.slotOf(b)), b.class, mir.Move{From: a.holder[r]})
		}
	}
	for _, phi := range phis {
		a.bundles[a.root(phi.To)].flags &^= isRedefined
	}
	return len(a.moves) > 0
}

func (a *Global) reconcilePhis(to uint32, phis []mir.Move) {
	var planned mir.RegSet
	for i := a.firstPlan[to]; i != 0 && len(phis) > 0; i = a.plans[i].next {
		p := &a.plans[i]
		a.bundles[p.bundle].plan, planned = i, planned|mir.Reg(p.reg).Bit()
	}
	start, _ := a.span(to)
	for _, phi := range phis {
		v := a.root(phi.To)
		b := &a.bundles[v]
		switch p := &a.plans[b.plan]; {
		case phi.From != 0 && a.root(phi.From) == v:
		case planned.Has(mir.Reg(b.reg)):
			// Nothing uses this phi, or its register would not be free.
		case b.reg != 0:
			a.addMove(location(b.reg), b.class, phi)
		case p.atEntry && p.from == start:
			a.addMove(location(p.reg), b.class, phi)
			b.flags |= isRedefined
			if p.dirty {
				break
			}
			fallthrough
		default:
			a.addMove(slotLocation(a.slotOf(b)), b.class, phi)
			b.flags |= isRedefined
		}
	}
}

// emitMoves writes what reconcile listed, and hands the heirs to the edge's target.
func (a *Global) emitMoves(edge *flow.Edge) {
	for r := range a.heirs.All {
		a.linkPlan(edge.To, plan{bundle: a.holder[r], reg: uint8(r), atEntry: true, dirty: a.dirty.Has(r)})
	}
	if len(a.moves) > 0 {
		start, _ := a.span(edge.To)
		a.orderMoves(a.busy.at(start) | a.heirs)
	}
}
