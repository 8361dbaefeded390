package regalloc

import "example.com/sz/translator/internal/mir"

// A mover writes the moves of an edge for Global, which may have no register to spare.
type mover struct {
	sequencer
	// heirs is the registers whose split bundles the edge's target takes over.
	heirs mir.RegSet
	// taken is the registers that cannot serve as temporaries.
	taken mir.RegSet
}

func (a *Global) addMove(to location, class mir.RegClass, source mir.Move) {
	m := move{to: to, from: location(a.whereIs(source.From)), imm: source.Imm, toClass: class, fromClass: class}
	if source.From != 0 && m.from == 0 {
		if b := &a.bundles[a.root(source.From)]; b.constant != 0 {
			m.constant = b.constant
		} else {
			m.from, m.fromClass = slotLocation(a.slotOf(b)), b.class
		}
	}
	if m.from != to {
		a.moves = append(a.moves, m)
	}
}

func (a *Global) orderMoves(taken mir.RegSet) {
	for _, m := range a.moves {
		for _, l := range [...]location{m.to, m.from} {
			if l < firstSlot {
				taken |= mir.Reg(l).Bit()
			}
		}
	}
	a.taken = taken
	// The spare slots may be made on the way.
	a.sequence(len(a.f.Slots)+len(a.spare), a.emitMove, func(m *move) location {
		parking := slotLocation(a.spareSlot(len(a.spare) - 1))
		a.taken = taken
		if free := a.usable(m.toClass) &^ taken; free != 0 {
			parking, a.taken, a.f.Clobbered = location(free.First()), taken|free.First().Bit(), a.f.Clobbered|free.First().Bit()
		}
		a.emitMove(&move{to: parking, from: m.from, toClass: m.fromClass, fromClass: m.fromClass})
		return parking
	})
}

func (a *Global) emitMove(m *move) {
	if a.emitDirectly(m) {
		return
	}
	free := a.usable(m.toClass) &^ a.taken
	r := free.First()
	if free == 0 {
		r = a.borrow(m.toClass, 0)
	}
	a.emitThrough(r, m)
	a.giveBack()
}
