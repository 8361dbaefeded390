package regalloc

import "example.com/sz/translator/internal/mir"

// A location is a register, or from firstSlot on a stack slot.
type location uint32

const firstSlot = location(mir.FirstVirtual)

func slotLocation(slot uint32) location { return firstSlot + location(slot) }

// A move sets a location from another. If from is zero it makes a constant, or else takes imm.
type move struct {
	to, from         location
	constant         uint32
	imm              int32
	toKind, fromKind mir.Kind
}

// A mover orders the moves of an edge, which must act as if all read before any writes.
type mover struct {
	moves []move
	// heirs is the registers whose split bundles the edge's target takes over.
	heirs mir.RegSet
	// waiting is by location, and all zero between edges.
	waiting []phiState
	// taken is the registers that cannot serve as temporaries.
	taken mir.RegSet
}

func (a *Global) addMove(to location, kind mir.Kind, source mir.Move) {
	m := move{to: to, from: location(a.whereIs(source.From)), imm: source.Imm, toKind: kind, fromKind: kind}
	if source.From != 0 && m.from == 0 {
		if b := &a.bundles[a.root(source.From)]; b.constant != 0 {
			m.constant = b.constant
		} else {
			m.from, m.fromKind = slotLocation(a.slotOf(b)), b.kind
		}
	}
	if m.from != to {
		a.moves = append(a.moves, m)
	}
}

func (a *Global) orderMoves(taken mir.RegSet) {
	// The spare slots may be made on the way.
	if n := int(firstSlot) + len(a.f.Slots) + len(a.spare); n > len(a.waiting) {
		a.waiting = append(a.waiting, make([]phiState, n-len(a.waiting))...)
	}
	a.taken = taken
	for i, m := range a.moves {
		a.waiting[m.to].writer = uint32(i + 1)
		a.waiting[m.from].readers++
		for _, l := range [...]location{m.to, m.from} {
			if l < firstSlot {
				a.taken |= mir.Reg(l).Bit()
			}
		}
	}
	for i := range a.moves {
		a.moveChain(a.moves[i].to)
	}
	// What still waits is cycles. Parking one value makes a chain of each.
	for i := range a.moves {
		if m := a.moves[i]; a.waiting[m.to].writer != 0 {
			parking, before := slotLocation(a.spareSlot(len(a.spare)-1)), a.taken
			if free := a.usable(m.toKind) &^ a.taken; free != 0 {
				parking, a.taken, a.f.Written = location(free.First()), a.taken|free.First().Bit(), a.f.Written|free.First().Bit()
			}
			a.emitMove(&move{to: parking, from: m.from, toKind: m.fromKind, fromKind: m.fromKind})
			a.moves[i].from = parking
			a.waiting[parking].readers++
			a.waiting[m.from].readers--
			a.moveChain(m.from)
			a.taken = before
		}
	}
}

// moveChain makes the move into a location if nothing waits to read it, then the move that this
// frees, and so on.
func (a *Global) moveChain(to location) {
	for a.waiting[to].writer != 0 && a.waiting[to].readers == 0 {
		m := &a.moves[a.waiting[to].writer-1]
		a.emitMove(m)
		a.waiting[to].writer, to = 0, m.from
		a.waiting[to].readers--
	}
}

func (a *Global) emitMove(m *move) {
	switch isImmediate := m.from == 0 && m.constant == 0; {
	case m.to < firstSlot:
		a.moveToRegister(mir.Reg(m.to), m)
	case isImmediate:
		a.accessSlot(mir.SpillImmediate, uint32(m.to-firstSlot), m.toKind).Imm = m.imm
	case m.from != 0 && m.from < firstSlot:
		a.emitSpill(uint32(m.to-firstSlot), mir.Reg(m.from), m.toKind)
	default:
		free := a.usable(m.toKind) &^ a.taken
		r := free.First()
		if free == 0 {
			r = a.borrow(m.toKind, 0)
		}
		a.f.Written |= r.Bit()
		a.moveToRegister(r, m)
		a.emitSpill(uint32(m.to-firstSlot), r, m.toKind)
		a.giveBack()
	}
}

func (a *Global) moveToRegister(r mir.Reg, m *move) {
	switch {
	case m.from >= firstSlot:
		a.emitReload(r, uint32(m.from-firstSlot), m.fromKind)
	case m.from != 0:
		a.emitCopy(r, mir.Reg(m.from))
	case m.constant != 0:
		a.remake(r, m.constant)
	default:
		in := a.f.Add(mir.LoadImmediate, 0)
		in.Def, in.Imm = r, m.imm
	}
}
