// This file lowers phis for OnePass. A block's first few phis arrive in registers, which keeps the stack
// out of a loop's recurrences, and the rest in their slots. The backward scan fixes those locations,
// so every edge into a block moves its values to the same ones.

package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// phiLocations says where edges leave the values of phis.
type phiLocations struct {
	// arrivesIn is indexed by phi: a physical register, inSlot, or zero until the scan meets an edge that sets it.
	arrivesIn []uint8
	// ebbs is indexed by label.
	ebbs []ebb
}

// An ebb is what the scan found out about an extended basic block.
type ebb struct {
	// firstPhi and numPhis locate, in Func.Moves, the moves of any one edge into it. All set the same phis.
	firstPhi, numPhis int32
	// end is its last position, and nextCall the position of the first call from its start on.
	end, nextCall uint32
}

const inSlot = 0xff

func (p *phiLocations) reset(f *mir.Func) {
	// Selectors number phis first, so this is small as a rule.
	limit := 0
	for _, move := range f.Moves {
		limit = max(limit, int(move.To)+1)
	}
	p.arrivesIn = arena.Remake(p.arrivesIn, limit)
	p.ebbs = arena.Remake(p.ebbs, int(f.NumLabels))
}

// scanEdge chooses the locations of the phis that an edge sets, and records the uses of its sources.
func (a *OnePass) scanEdge(in *mir.Inst, position uint32) {
	target := &a.ebbs[in.Label()]
	target.firstPhi, target.numPhis = in.ListStart(), in.ListLen()
	taken := a.machine.CalleeSaved
	for _, move := range a.f.MovesOf(in) {
		arrivesIn := &a.arrivesIn[move.To]
		if *arrivesIn == 0 {
			free := a.machine.Allocatable[a.f.Classes[move.To]] &^ taken
			if free != 0 && !in.CarriesResults() {
				*arrivesIn = uint8(free.Last()) // other values take the lowest registers
			} else {
				*arrivesIn = inSlot
				a.values[move.To].isGlobal = true
			}
		}
		source := &a.values[move.From]
		source.useAt(position)
		if *arrivesIn != inSlot {
			taken |= mir.Reg(*arrivesIn).Bit()
			source.hint = *arrivesIn
		}
	}
}

// startEBB empties the registers, and defines the phis that arrive in them.
func (a *OnePass) startEBB(label mir.LabelID) {
	for r := range a.occupied.All {
		a.values[a.holder[r%mir.FirstVirtual]].reg = 0
	}
	a.occupied, a.dirty = 0, 0
	block := &a.ebbs[label]
	for _, phi := range a.f.Moves[block.firstPhi:][:block.numPhis] {
		if r := a.arrivesIn[phi.To]; r != inSlot {
			value := &a.values[phi.To]
			value.isGlobal = value.lastUse > block.end
			value.crossesCall = value.lastUse > block.nextCall
			a.define(phi.To, mir.Reg(r))
		}
	}
}

// rewriteEdge sets the target's phis and jumps. It keeps the record of which values are in registers,
// since a branch around the edge may continue the EBB.
func (a *OnePass) rewriteEdge(in *mir.Inst) {
	if in.ListLen() > 0 {
		a.setPhis(a.f.MovesOf(in))
	}
	a.markOrigin(a.position - 1)
	a.emitJump(in.Label(), in)
}

func (a *OnePass) setPhis(phis []mir.Move) {
	a.moves = a.moves[:0]
	for _, phi := range phis {
		if a.values[phi.To].lastUse == 0 {
			continue
		}
		if r := a.arrivesIn[phi.To]; r != inSlot {
			a.addMove(location(r), phi)
		} else if phi.To != phi.From {
			a.addMove(slotLocation(a.slotOf(phi.To).id()), phi)
		}
	}
	if len(a.moves) == 1 {
		a.emitMove(&a.moves[0])
	} else if len(a.moves) > 1 {
		maxSlots := len(a.f.Slots) + 1 // breakCycle may create one
		a.sequentialize(maxSlots, a.emitMove, a.breakCycle)
	}
	for _, phi := range phis {
		a.freeIfDead(phi.From)
	}
}

// addMove adds a phi's source, from wherever it now is, to the parallel move of an edge.
func (a *OnePass) addMove(to location, phi mir.Move) {
	class := a.f.Classes[phi.To]
	from, fromClass := location(a.values[phi.From].register()), class
	if from == 0 && phi.From != 0 {
		from = slotLocation(a.slotOf(phi.From).id())
		fromClass = a.f.Classes[phi.From]
	}
	if from != to {
		a.moves = append(a.moves, move{to: to, from: from, imm: phi.Imm, toClass: class, fromClass: fromClass})
	}
}

func (a *OnePass) emitMove(m *move) {
	if m.needsTemporary() {
		a.emitMoveThrough(a.machine.Scratch[m.toClass], m)
	} else {
		a.emitDirectMove(m)
	}
}

// breakCycle saves a move's source in a slot, since the rest of the cycle may need the scratch register.
func (a *OnePass) breakCycle(m *move) location {
	if a.cycleSlot == 0 {
		a.cycleSlot = a.newSlot(a.f.WidestClass())
	}
	saved := slotLocation(a.cycleSlot.id())
	a.emitMove(&move{to: saved, from: m.from, toClass: m.fromClass, fromClass: m.fromClass})
	return saved
}
