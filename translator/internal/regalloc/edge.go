package regalloc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// An edgeMover orders the moves of an edge, which must act as if all read before any writes.
type edgeMover struct {
	// readers counts the waiting moves that read a phi's slot, and writer is one more than the
	// index of the waiting move that sets it.
	readers, writer []uint32
	// parking is one more than the slot that breaks cycles.
	parking uint32
}

func (e *edgeMover) reset(regs int) {
	e.readers, e.writer, e.parking = ir.Zeroed(e.readers, regs), ir.Zeroed(e.writer, regs), 0
}

// edge sets the slots of the target's phis and jumps. It changes no register but the scratch
// ones, so the trace can go on after it.
func (a *OnePass) edge(in *mir.Inst) {
	e, moves := &a.edges, a.f.Moves[in.Disp:in.Disp+in.Imm]
	for i, move := range moves {
		if move.To != move.From && a.values[move.To].last != 0 {
			if e.writer[move.To] = uint32(i + 1); a.readsSlot(move) {
				e.readers[move.From]++
			}
		}
	}
	for _, move := range moves {
		a.moveChain(moves, move.To, 0)
	}
	// What still waits is cycles. Parking one slot's value makes a chain of each.
	for _, move := range moves {
		if e.writer[move.To] != 0 {
			if e.parking == 0 {
				e.parking = a.newSlot(mir.Vector) + 1
			}
			a.moveSlot(e.parking-1, a.slotOf(move.To), a.f.Kinds[move.To])
			e.readers[move.To] = 0
			a.moveChain(moves, move.To, move.To)
		}
	}
	for _, move := range moves {
		a.retire(move.From)
	}
	a.out = append(a.out, mir.Inst{Op: mir.Jump, Ref: in.Ref})
}

func (a *OnePass) readsSlot(move mir.Move) bool {
	return move.From != 0 && a.values[move.From].reg == 0
}

// moveChain makes the move into a phi if nothing waits to read it, then the move that this frees,
// and so on. The old value of parked is in the parking slot.
func (a *OnePass) moveChain(moves []mir.Move, to, parked mir.Reg) {
	for e := &a.edges; e.writer[to] != 0 && e.readers[to] == 0; {
		move, slot, kind := moves[e.writer[to]-1], a.slotOf(to), a.f.Kinds[to]
		e.writer[to] = 0
		switch {
		case move.From == 0:
			a.out = append(a.out, mir.Inst{Op: mir.SpillImmediate, Size: a.machine.SlotSize[kind], Mode: mir.AtSlot, Ref: slot, Imm: move.Imm})
		case !a.readsSlot(move):
			a.emitSpill(slot, mir.Reg(a.values[move.From].reg), kind)
		case move.From == parked:
			a.moveSlot(slot, e.parking-1, kind)
		default:
			a.moveSlot(slot, a.slotOf(move.From), kind)
			e.readers[move.From]--
			to = move.From
		}
	}
}

func (a *OnePass) moveSlot(to, from uint32, kind mir.Kind) {
	scratch := a.machine.Scratch[kind]
	a.f.Written |= scratch.Bit()
	a.emitReload(scratch, from, kind)
	a.emitSpill(to, scratch, kind)
}
