// The moves of an edge are parallel: they must act as if all read before any writes. Machine moves
// run one after another, so they need an order in which none overwrites what another has yet to read.
//
// Each location is written at most once, so the moves form trees and cycles. A move can be emitted once
// nothing waits to read its destination, and that may free its source in turn. When no such move is
// left, the rest are cycles. Saving one value in a temporary opens a cycle into a chain:
//
//	a, b, c = b, a, a    becomes    c = a; t = b; b = a; a = t

package regalloc

import "example.com/sz/translator/internal/mir"

// A location is a physical register, or from firstSlot on a stack slot.
type location uint32

const firstSlot = location(mir.FirstVirtual)

func slotLocation(slot mir.SlotID) location { return firstSlot + location(slot) }

func (l location) isSlot() bool { return l >= firstSlot }

func (l location) slot() mir.SlotID { return mir.SlotID(l - firstSlot) }

// A move sets a location from another. If from is zero it rematerializes constant, and if that is zero
// too it takes imm.
type move struct {
	to, from           location
	constant           rematID
	imm                int32
	toClass, fromClass mir.RegClass
}

// needsTemporary reports whether the move has to pass through a register.
func (m *move) needsTemporary() bool {
	return m.to.isSlot() && (m.from.isSlot() || m.constant != 0)
}

// A parallelMove is the moves of one edge.
type parallelMove struct {
	moves []move
	// waiting is indexed by location. It is all zero between edges.
	waiting []waitingMoves
}

// waitingMoves is the moves from and to one location that have yet to be emitted.
type waitingMoves struct {
	readers uint32
	// writer is one more than the index of the move that sets the location, or zero.
	writer uint32
}

// sequentialize emits the moves in a safe order. They name no slot from maxSlots on. breakCycle must
// copy a move's source to a location that no move names, and return that location.
func (p *parallelMove) sequentialize(maxSlots int, emit func(*move), breakCycle func(*move) location) {
	if len(p.moves) == 1 {
		emit(&p.moves[0])
		return
	}
	if n := int(firstSlot) + maxSlots; n > len(p.waiting) {
		p.waiting = append(p.waiting, make([]waitingMoves, n-len(p.waiting))...)
	}
	for i, m := range p.moves {
		p.waiting[m.to].writer = uint32(i + 1)
		p.waiting[m.from].readers++
	}
	for i := range p.moves {
		p.emitChain(p.moves[i].to, emit)
	}
	for i := range p.moves {
		m := &p.moves[i]
		if p.waiting[m.to].writer == 0 {
			continue
		}
		source := m.from
		m.from = breakCycle(m)
		p.waiting[m.from].readers++
		p.waiting[source].readers--
		p.emitChain(source, emit)
	}
}

// emitChain emits the move into a location if nothing waits to read it, then the move that this frees, and so on.
func (p *parallelMove) emitChain(to location, emit func(*move)) {
	for p.waiting[to].writer != 0 && p.waiting[to].readers == 0 {
		m := &p.moves[p.waiting[to].writer-1]
		emit(m)
		p.waiting[to].writer = 0
		to = m.from
		p.waiting[to].readers--
	}
}

// emitDirectMove emits a move that needs no temporary.
func (r *rewriter) emitDirectMove(m *move) {
	switch {
	case !m.to.isSlot():
		r.emitMoveToRegister(mir.Reg(m.to), m)
	case m.from != 0:
		r.emitSpill(m.to.slot(), mir.Reg(m.from), m.toClass)
	default:
		r.emitSlotAccess(mir.SpillImmediate, m.to.slot(), m.toClass).SetImm(m.imm)
	}
}

// emitMoveThrough emits a move to a slot by way of a free register.
func (r *rewriter) emitMoveThrough(temporary mir.Reg, m *move) {
	r.f.Clobbered |= temporary.Bit()
	r.emitMoveToRegister(temporary, m)
	r.emitSpill(m.to.slot(), temporary, m.toClass)
}

func (r *rewriter) emitMoveToRegister(to mir.Reg, m *move) {
	switch {
	case m.from.isSlot():
		r.emitReload(to, m.from.slot(), m.fromClass)
	case m.from != 0:
		r.emitCopy(to, mir.Reg(m.from))
	case m.constant != 0:
		r.rematerialize(to, m.constant)
	default:
		in := r.f.Add(mir.LoadImmediate, 0)
		in.Def = to
		in.SetImm(m.imm)
	}
}
