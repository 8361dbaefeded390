// This file has OnePass's labels and edges. All the edges into a label must leave its phis in the same places, so
// whichever the walk meets first decides on those. If that is the label, a phi arrives where its EBB wants it. If it is
// a back edge, the first few phis arrive in registers, which keeps the stack out of a loop's recurrences, and the rest
// in their slots.

package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// phiLocations says where edges leave the values of phis.
type phiLocations struct {
	// phis is indexed by register. Selectors number phis first, so it is short as a rule.
	phis []phi
	// edgeInto is indexed by label. It locates the moves of any one edge into it.
	edgeInto []moveList
}

// A moveList is a part of Func.Moves.
type moveList struct{ start, length int32 }

type phi struct {
	// entry is one more than the label that it belongs to, or zero for a register that is no phi.
	entry mir.LabelID
	// arrivesIn is a physical register, inSlot or unused, or zero until that is decided.
	arrivesIn uint8
}

// Modulo FirstVirtual, these are no register.
const inSlot, unused = uint8(mir.FirstVirtual), 2 * uint8(mir.FirstVirtual)

func (a *OnePass) isPhi(v mir.Reg) bool { return int(v) < len(a.phis) && a.phis[v].entry != 0 }

func (a *OnePass) findPhis() {
	f := a.f
	end := mir.Reg(0)
	for i := range f.Moves {
		end = max(end, f.Moves[i].To+1)
	}
	a.phis = arena.Remake(a.phis, int(end))
	a.edgeInto = arena.Remake(a.edgeInto, int(f.NumLabels))
	for _, index := range f.EdgesWithMoves {
		edge := &a.code[index]
		p := phi{entry: edge.Label() + 1}
		if edge.CarriesResults() {
			p.arrivesIn = inSlot
		} else {
			a.edgeInto[edge.Label()] = moveList{edge.ListStart(), edge.ListLen()}
		}
		for _, move := range f.MovesOf(edge) {
			// A register that the edges into several labels set needs a place that suits them all.
			if old := &a.phis[move.To]; old.entry == 0 {
				*old = p
			} else if old.entry != p.entry {
				old.arrivesIn = inSlot
			}
		}
	}
}

// phisOf is the moves of an edge into a label that has phis.
func (a *OnePass) phisOf(label mir.LabelID) []mir.Move {
	list := a.edgeInto[label]
	return a.f.Moves[list.start : list.start+list.length]
}

// enterEBB moves on to the one before the current. The function's first has no label.
func (a *OnePass) enterEBB() {
	a.ebb = mir.EBB{}
	if last := len(a.earlierEBBs) - 1; last >= 0 {
		a.ebb, a.earlierEBBs = a.earlierEBBs[last], a.earlierEBBs[:last]
	}
}

// rewriteLabel reloads the values that have registers, unless those are the same on every way to the label.
func (a *OnePass) rewriteLabel(in *mir.Inst) {
	switch {
	case in.Op == mir.LocalLabel && uint32(in.Label()) < a.f.NumBlocks:
	case in.Op == mir.LocalLabel && a.followsSkippedEdge():
		// The branch gets its operands now, since it would skip the reloads of the values that those evict.
		var pinned mir.RegSet
		for _, v := range &a.code[a.index-2].Use {
			pinned |= a.values[v].reg.Bit()
		}
		for _, v := range &a.code[a.index-2].Use {
			if a.values[v].reg == 0 {
				pinned |= a.allocate(v, pinned).Bit()
			}
		}
	case a.edgeInto[in.Label()].length != 0:
		a.receivePhis(a.phisOf(in.Label()))
	default:
		a.evictAll(a.taken)
	}
	*a.prepend() = *in
	if in.Op == mir.Label {
		a.taken, a.locked = 0, 0
		a.enterEBB()
	}
}

// followsSkippedEdge reports whether the current label is where a branch goes to skip just an edge.
func (a *OnePass) followsSkippedEdge() bool {
	if a.index < 2 || a.code[a.index-1].Op != mir.Edge {
		return false
	}
	branch := &a.code[a.index-2]
	return a.traits[branch.Op]&mir.Branches != 0 && branch.Label() == a.code[a.index].Label()
}

func (a *OnePass) evictAll(regs mir.RegSet) {
	for r := range (regs &^ a.locked).All {
		a.evict(r)
	}
}

// receivePhis starts an EBB that has phis. It spills those that have slots, moves them to the registers in which
// they are expected, and reloads all else.
func (a *OnePass) receivePhis(phis []mir.Move) {
	a.moves = a.moves[:0]
	var withPhis mir.RegSet
	for _, m := range phis {
		p, expected := &a.phis[m.To], &a.values[m.To]
		switch {
		case p.arrivesIn != 0:
		case expected.reg != 0:
			p.arrivesIn = uint8(expected.reg)
		case expected.slot != 0:
			p.arrivesIn = inSlot
		default:
			p.arrivesIn = unused
		}
		if p.arrivesIn >= inSlot || expected.reg == 0 {
			continue
		}
		withPhis |= expected.reg.Bit()
		if from := location(p.arrivesIn); from != location(expected.reg) {
			class := a.f.Classes[m.To]
			a.queueMove(location(expected.reg), from, class, class)
		}
	}
	a.evictAll(a.taken &^ withPhis)
	a.addParallelMoves()
	for _, m := range phis {
		if r := a.phis[m.To].arrivesIn; r < inSlot {
			a.spill(m.To, mir.Reg(r))
		}
	}
}

// rewriteEdge sets the target's phis and jumps. It evicts nothing, since a branch around the edge may continue the EBB.
func (a *OnePass) rewriteEdge(in *mir.Inst) {
	// The emitter would drop a jump to the next instruction too, but the moves take their position from it.
	if in.Position != 0 || !a.startsWith(in.Label()) {
		jump := a.add(mir.Jump)
		jump.SetLabel(in.Label())
		jump.Position = in.Position
	}
	a.mark()
	if in.ListLen() == 0 {
		return
	}
	phis := a.f.MovesOf(in)
	if a.phis[phis[0].To].arrivesIn == 0 {
		a.placePhis(a.phisOf(in.Label()))
	}
	a.moves = a.moves[:0]
	var read, written mir.RegSet
	readsPhiSlot := false
	for _, m := range phis {
		arrivesIn := a.phis[m.To].arrivesIn
		// Only in invalid input can a phi still be undecided, if another edge leaves it out.
		if arrivesIn%unused == 0 || arrivesIn == inSlot && m.To == m.From {
			continue
		}
		to := location(arrivesIn)
		if arrivesIn == inSlot {
			to = slotLocation(a.slotOf(m.To).id())
		}
		class := a.f.Classes[m.To]
		from, fromClass := location(0), class
		if m.From != 0 {
			from = a.sourceOf(m.From, mir.Reg(arrivesIn))
		}
		if from == to {
			continue
		}
		if from.isSlot() {
			fromClass = a.f.Classes[m.From]
			readsPhiSlot = readsPhiSlot || a.isPhi(m.From) && a.phis[m.From].entry == a.phis[m.To].entry
		} else {
			read |= mir.Reg(from).Bit()
		}
		written |= mir.Reg(arrivesIn).Bit()
		a.queueMove(to, from, class, fromClass).imm = m.Imm
	}
	a.f.Clobbered |= written &^ 1
	if read&written&^1 != 0 || readsPhiSlot {
		a.addParallelMoves()
	} else {
		a.addMoves(a.moves)
	}
}

// startsWith reports whether the output starts with a Label.
func (a *OnePass) startsWith(label mir.LabelID) bool {
	return a.first < len(a.out) && a.out[a.first].Op == mir.Label && a.out[a.first].Label() == label
}

// placePhis decides where phis arrive, at a back edge.
func (a *OnePass) placePhis(phis []mir.Move) {
	var chosen mir.RegSet
	for _, m := range phis {
		p := &a.phis[m.To]
		if p.arrivesIn != 0 {
			continue
		}
		p.arrivesIn = inSlot
		if free := a.volatile[a.f.Classes[m.To]] &^ chosen; free != 0 {
			p.arrivesIn = uint8(free.Last()) // other values take the lowest registers
			chosen |= free.Last().Bit()
		}
	}
}

// sourceOf is where an edge finds v. One of this EBB gets a register if any is free, and best the wanted one.
func (a *OnePass) sourceOf(v, wanted mir.Reg) location {
	if r := a.values[v].reg; r != 0 {
		return location(r)
	}
	if !a.isGlobal(v) {
		class := a.f.Classes[v]
		if (a.machine.Allocatable[class] &^ a.taken).Has(wanted) {
			a.assign(v, wanted)
			return location(wanted)
		}
		if a.volatile[class]&^a.taken != 0 {
			return location(a.allocate(v, 0))
		}
	}
	return slotLocation(a.slotOf(v).id())
}

// queueMove adds to a.moves. Writing the fields in place spares a copy of them, which would stall.
func (a *OnePass) queueMove(to, from location, toClass, fromClass mir.RegClass) *move {
	a.moves = append(a.moves, move{})
	m := &a.moves[len(a.moves)-1]
	m.to, m.from = to, from
	m.toClass, m.fromClass = toClass, fromClass
	return m
}

// addParallelMoves emits a.moves in a safe order.
func (a *OnePass) addParallelMoves() {
	if len(a.moves) <= 1 {
		a.addMoves(a.moves)
		return
	}
	a.ordered = a.ordered[:0]
	maxSlots := len(a.f.Slots) + 1 // breakCycle may create one
	a.sequentialize(maxSlots, func(m *move) { a.ordered = append(a.ordered, *m) }, a.breakCycle)
	a.addMoves(a.ordered)
}

// breakCycle saves a move's source in a slot, since the rest of the cycle may need the scratch register.
func (a *OnePass) breakCycle(m *move) location {
	if a.cycleSlot == 0 {
		a.cycleSlot = a.newSlot(a.f.WidestClass())
		a.isShared = append(a.isShared, false)
	}
	saved := slotLocation(a.cycleSlot.id())
	a.ordered = append(a.ordered, move{to: saved, from: m.from, toClass: m.fromClass, fromClass: m.fromClass})
	return saved
}

// addMoves emits moves that run in this order.
func (a *OnePass) addMoves(moves []move) {
	for i := len(moves) - 1; i >= 0; i-- {
		m := &moves[i]
		to, from := mir.Reg(m.to), mir.Reg(m.from)
		switch {
		case m.to.isSlot() && m.from.isSlot():
			scratch := a.machine.Scratch[m.toClass]
			a.f.Clobbered |= scratch.Bit()
			a.addSlotAccess(mir.Spill, 0, scratch, m.to.slot(), m.toClass)
			a.addSlotAccess(mir.Reload, scratch, 0, m.from.slot(), m.fromClass)
		case m.to.isSlot() && from != 0:
			a.addSlotAccess(mir.Spill, 0, from, m.to.slot(), m.toClass)
		case m.to.isSlot():
			a.addSlotAccess(mir.SpillImmediate, 0, 0, m.to.slot(), m.toClass).SetImm(m.imm)
		case m.from.isSlot():
			a.addSlotAccess(mir.Reload, to, 0, m.from.slot(), m.fromClass)
		case from != 0:
			a.addCopy(to, from)
		default:
			load := a.add(mir.LoadImmediate)
			load.Def = to
			load.SetImm(m.imm)
		}
	}
}
