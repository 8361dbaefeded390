package regalloc

import "example.com/sz/translator/internal/mir"

// A phiState orders the moves of an edge, which must act as if all read before any writes.
type phiState struct {
	// readers counts the waiting moves that read the phi's slot, and writer is one more than the
	// index of the waiting move that sets it.
	readers, writer uint32
}

// phiLimit is above every register that a move sets. Selectors number those first, so it is small.
func (a *OnePass) phiLimit() (limit int) {
	for _, move := range a.f.Moves {
		limit = max(limit, int(move.To)+1)
	}
	return limit
}

// edge sets the slots of the target's phis and jumps. It changes no register but the scratch
// ones, so the trace can go on after it.
func (a *OnePass) edge(in *mir.Inst) {
	moves := a.f.MovesOf(in)
	for i, move := range moves {
		if move.To != move.From && a.values[move.To].last != 0 {
			if a.phis[move.To].writer = uint32(i + 1); a.readsSlot(move) && int(move.From) < len(a.phis) {
				a.phis[move.From].readers++
			}
		}
	}
	for _, move := range moves {
		a.moveChain(moves, move.To, 0)
	}
	// What still waits is cycles. Parking one slot's value makes a chain of each.
	for _, move := range moves {
		if a.phis[move.To].writer != 0 {
			if a.parking == 0 {
				a.parking = a.newSlot(mir.Vector) + 1
			}
			a.moveSlot(a.parking-1, a.slotOf(move.To), a.f.Kinds[move.To])
			a.phis[move.To].readers = 0
			a.moveChain(moves, move.To, move.To)
		}
	}
	for _, move := range moves {
		a.retire(move.From)
	}
	a.trace(a.position - 1)
	a.f.Add(mir.Jump, 0).Ref = in.Ref
}

func (a *OnePass) readsSlot(move mir.Move) bool {
	return move.From != 0 && a.values[move.From].reg == 0
}

// moveChain makes the move into a phi if nothing waits to read it, then the move that this frees,
// and so on. The old value of parked is in the parking slot.
func (a *OnePass) moveChain(moves []mir.Move, to, parked mir.Reg) {
	for a.phis[to].writer != 0 && a.phis[to].readers == 0 {
		move, slot, kind := moves[a.phis[to].writer-1], a.slotOf(to), a.f.Kinds[to]
		a.phis[to].writer = 0
		switch {
		case move.From == 0:
			a.accessSlot(mir.SpillImmediate, slot, kind).Imm = move.Imm
		case !a.readsSlot(move):
			a.emitSpill(slot, mir.Reg(a.values[move.From].reg), kind)
		case move.From == parked:
			a.moveSlot(slot, a.parking-1, kind)
		default:
			if a.moveSlot(slot, a.slotOf(move.From), kind); int(move.From) < len(a.phis) {
				a.phis[move.From].readers--
				to = move.From
			}
		}
	}
}

func (a *OnePass) moveSlot(to, from uint32, kind mir.Kind) {
	scratch := a.machine.Scratch[kind]
	a.f.Written |= scratch.Bit()
	a.emitReload(scratch, from, kind)
	a.emitSpill(to, scratch, kind)
}
