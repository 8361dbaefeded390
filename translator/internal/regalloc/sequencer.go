package regalloc

import "example.com/sz/translator/internal/mir"

// A location is a register, or from firstSlot on a stack slot.
type location uint32

const firstSlot = location(mir.FirstVirtual)

func slotLocation(slot mir.SlotID) location { return firstSlot + location(slot) }

// A move sets a location from another. If from is zero it makes a constant, or else takes imm.
type move struct {
	to, from           location
	constant           uint32
	imm                int32
	toClass, fromClass mir.RegClass
}

// A sequencer orders the moves of an edge, which must act as if all read before any writes.
type sequencer struct {
	moves []move
	// waiting is by location, and all zero between edges.
	waiting []waitingMoves
}

type waitingMoves struct {
	// readers counts those that read the location, and writer is one more than the index of the one that sets it.
	readers, writer uint32
}

// sequence emits the moves. For a cycle, park copies a move's source to a place that no move names, and gives that.
func (q *sequencer) sequence(slots int, emit func(*move), park func(*move) location) {
	if len(q.moves) == 1 {
		emit(&q.moves[0])
		return
	}
	if n := int(firstSlot) + slots; n > len(q.waiting) {
		q.waiting = append(q.waiting, make([]waitingMoves, n-len(q.waiting))...)
	}
	for i, m := range q.moves {
		q.waiting[m.to].writer = uint32(i + 1)
		q.waiting[m.from].readers++
	}
	for i := range q.moves {
		q.chain(q.moves[i].to, emit)
	}
	// What still waits is cycles. Parking one value makes a chain of each.
	for i := range q.moves {
		if m, source := &q.moves[i], q.moves[i].from; q.waiting[m.to].writer != 0 {
			m.from = park(m)
			q.waiting[m.from].readers++
			q.waiting[source].readers--
			q.chain(source, emit)
		}
	}
}

// chain makes the move into a location if nothing waits to read it, then the move that this frees, and so on.
func (q *sequencer) chain(to location, emit func(*move)) {
	for q.waiting[to].writer != 0 && q.waiting[to].readers == 0 {
		m := &q.moves[q.waiting[to].writer-1]
		emit(m)
		q.waiting[to].writer, to = 0, m.from
		q.waiting[to].readers--
	}
}

// emitDirectly writes a move that needs no register on the way, and reports whether it was one.
func (r *rewriter) emitDirectly(m *move) bool {
	switch isImmediate := m.from == 0 && m.constant == 0; {
	case m.to < firstSlot:
		r.moveToRegister(mir.Reg(m.to), m)
	case isImmediate:
		r.accessSlot(mir.SpillImmediate, mir.SlotID(m.to-firstSlot), m.toClass).SetImm(m.imm)
	case m.from != 0 && m.from < firstSlot:
		r.emitSpill(mir.SlotID(m.to-firstSlot), mir.Reg(m.from), m.toClass)
	default:
		return false
	}
	return true
}

// emitThrough writes a move to a slot by way of a free register.
func (r *rewriter) emitThrough(free mir.Reg, m *move) {
	r.f.Clobbered |= free.Bit()
	r.moveToRegister(free, m)
	r.emitSpill(mir.SlotID(m.to-firstSlot), free, m.toClass)
}

func (r *rewriter) moveToRegister(to mir.Reg, m *move) {
	switch {
	case m.from >= firstSlot:
		r.emitReload(to, mir.SlotID(m.from-firstSlot), m.fromClass)
	case m.from != 0:
		r.emitCopy(to, mir.Reg(m.from))
	case m.constant != 0:
		r.remake(to, m.constant)
	default:
		in := r.f.Add(mir.LoadImmediate, 0)
		in.Def = to
		in.SetImm(m.imm)
	}
}

func (r *rewriter) remake(to mir.Reg, constant uint32) {
	r.f.Insts = append(r.f.Insts, r.input[constant-1])
	r.f.Insts[len(r.f.Insts)-1].Def = to
}
