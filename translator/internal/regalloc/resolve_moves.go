// This file builds and emits the parallel move of an edge for Global, which may have no register to spare.

package regalloc

import (
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// addMove adds a move from wherever its source is now, unless that is the destination.
func (a *Global) addMove(to location, class mir.RegClass, source mir.Move) {
	m := move{to: to, from: location(a.regOf(source.From)), imm: source.Imm, toClass: class, fromClass: class}
	if source.From != 0 && m.from == 0 {
		if b := &a.bundles[a.root(source.From)]; b.constant != 0 {
			m.constant = b.constant
		} else {
			m.from = slotLocation(a.slotOf(b))
			m.fromClass = b.class
		}
	}
	if m.from != to {
		a.moves = append(a.moves, m)
	}
}

// addSpill adds a move of a cached bundle to its slot.
func (a *Global) addSpill(v mir.Reg) {
	b := &a.bundles[v]
	a.addMove(slotLocation(a.slotOf(b)), b.class, mir.Move{From: v})
}

// emitEdgeMoves emits the moves that resolveEdge listed, and hands the inherited registers to the target.
func (a *Global) emitEdgeMoves(edge *flow.Edge) {
	for r := range a.inherited.All {
		inherited := reservation{bundle: a.holder[r], reg: uint8(r), atEntry: true, dirty: a.dirty.Has(r)}
		a.linkReservation(edge.To, inherited)
	}
	if len(a.moves) > 0 {
		a.emitParallelMove(a.busy.at(a.blockStart(edge.To)) | a.inherited)
	}
}

// emitParallelMove emits a.moves. Its temporaries avoid the live registers, and those of the moves.
func (a *Global) emitParallelMove(live mir.RegSet) {
	for _, m := range a.moves {
		for _, l := range [...]location{m.to, m.from} {
			if !l.isSlot() {
				live |= mir.Reg(l).Bit()
			}
		}
	}
	a.unavailable = live
	maxSlots := len(a.f.Slots) + numEmergencySlots // those may be created on the way
	a.sequentialize(maxSlots, a.emitMove, func(m *move) location { return a.breakCycle(m, live) })
}

// breakCycle saves a move's source in a register that is not live, or else in a slot.
func (a *Global) breakCycle(m *move, live mir.RegSet) location {
	saved := slotLocation(a.emergencySlot(cycleSlotIndex))
	a.unavailable = live
	if free := a.usable(m.toClass) &^ live; free != 0 {
		r := free.First()
		saved = location(r)
		a.unavailable |= r.Bit()
		a.f.Clobbered |= r.Bit()
	}
	a.emitMove(&move{to: saved, from: m.from, toClass: m.fromClass, fromClass: m.fromClass})
	return saved
}

func (a *Global) emitMove(m *move) {
	if !m.needsTemporary() {
		a.emitDirectMove(m)
		return
	}
	var temporary mir.Reg
	if free := a.usable(m.toClass) &^ a.unavailable; free != 0 {
		temporary = free.First()
	} else {
		temporary = a.scavenge(m.toClass, 0)
	}
	a.emitMoveThrough(temporary, m)
	a.restoreScavenged()
}
