package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// phiPlaces says where edges leave the values of phis. A block's first few arrive in registers, which keeps
// the stack out of a loop's recurrences, and the rest in their slots.
type phiPlaces struct {
	// arrival is by phi: the register, inSlot, or zero before any edge has named it.
	arrival []uint8
	// ebbs is by label.
	ebbs []ebbStart
}

type ebbStart struct {
	// firstPhi and phis give the moves of any one edge into it. All set the same phis.
	firstPhi, phis int32
	// A value that is used after end leaves the EBB, and one used after nextCall lives across a call.
	end, nextCall uint32
}

const inSlot = 0xff

func (p *phiPlaces) reset(f *mir.Func) {
	// Selectors number phis first, so this is small as a rule.
	limit := 0
	for _, move := range f.Moves {
		limit = max(limit, int(move.To)+1)
	}
	p.arrival, p.ebbs = arena.Remake(p.arrival, limit), arena.Remake(p.ebbs, int(f.NumLabels))
}

// scanEdge places the phis that an edge sets, and notes its uses.
func (a *OnePass) scanEdge(in *mir.Inst, after uint32) {
	a.ebbs[in.Label()].firstPhi, a.ebbs[in.Label()].phis = in.ListStart(), in.ListLen()
	taken := a.machine.CalleeSaved
	for _, move := range a.f.MovesOf(in) {
		arrival, source := &a.arrival[move.To], &a.values[move.From]
		if *arrival == 0 {
			// Other values take the lowest registers.
			if free := a.machine.Allocatable[a.f.Classes[move.To]] &^ taken; free != 0 && !in.CarriesResults() {
				*arrival = uint8(free.Last())
			} else {
				*arrival, a.values[move.To].global = inSlot, true
			}
		}
		source.last = max(source.last, after)
		if *arrival != inSlot {
			taken, source.hint = taken|mir.Reg(*arrival).Bit(), *arrival
		}
	}
}

// startEBB empties the registers, but for the phis that arrive in them.
func (a *OnePass) startEBB(label mir.LabelID) {
	for r := range a.occupied.All {
		a.release(r)
	}
	t := &a.ebbs[label]
	for _, phi := range a.f.Moves[t.firstPhi:][:t.phis] {
		if r, value := a.arrival[phi.To], &a.values[phi.To]; r != inSlot {
			value.global, value.crossesCall = value.last > t.end, value.last > t.nextCall
			a.define(phi.To, mir.Reg(r))
		}
	}
}

// edge sets the target's phis and jumps. The EBB may go on after it, by a branch around it, and
// finds the registers as they were.
func (a *OnePass) edge(in *mir.Inst) {
	phis := a.f.MovesOf(in)
	a.moves = a.moves[:0]
	for _, phi := range phis {
		if r := a.arrival[phi.To]; a.values[phi.To].last == 0 {
			continue
		} else if r != inSlot {
			a.addMove(location(r), phi)
		} else if phi.To != phi.From {
			a.addMove(slotLocation(a.slotOf(phi.To)), phi)
		}
	}
	if len(a.moves) > 0 {
		a.sequence(len(a.f.Slots)+1, a.emitMove, a.park)
	}
	for _, phi := range phis {
		a.retire(phi.From)
	}
	a.markOrigin(a.position - 1)
	a.f.Add(mir.Jump, 0).SetLabel(in.Label())
}

func (a *OnePass) addMove(to location, phi mir.Move) {
	class := a.f.Classes[phi.To]
	from, fromClass := location(a.values[phi.From].reg), class
	if from == 0 && phi.From != 0 {
		from, fromClass = slotLocation(a.slotOf(phi.From)), a.f.Classes[phi.From]
	}
	if from != to {
		a.moves = append(a.moves, move{to: to, from: from, imm: phi.Imm, toClass: class, fromClass: fromClass})
	}
}

func (a *OnePass) emitMove(m *move) {
	if !a.emitDirectly(m) {
		a.emitThrough(a.machine.Scratch[m.toClass], m)
	}
}

// park uses a slot, since the rest of the cycle may need the scratch register.
func (a *OnePass) park(m *move) location {
	if a.parking == 0 {
		a.parking = slotLocation(a.newSlot(mir.Vector))
	}
	a.emitMove(&move{to: a.parking, from: m.from, toClass: m.fromClass, fromClass: m.fromClass})
	return a.parking
}
