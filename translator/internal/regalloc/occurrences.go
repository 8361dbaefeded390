// The later phases of Global look at one virtual register at a time, and must not search the code for it.
// So one backward scan links the occurrences of each into a list, in the order of the code. The same scan
// collects hints and affinities, and marks the physical registers that instructions need by name as busy.
// Those are live only within a block, so the scan has their liveness at hand.

package regalloc

import (
	"math"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

func (a *Global) resetOccurrences() {
	n := len(a.input)
	a.blockOf = arena.Resize(a.blockOf, n)
	a.frequencyFrom = arena.Resize(a.frequencyFrom, n+1)
	a.frequencyFrom[n] = 0
	a.busy.reset(2*n + 1)
	a.occurrences = append(a.occurrences[:0], occurrence{position: math.MaxUint32}) // it is after every block
	a.affinities = a.affinities[:0]
	a.constants = a.constants[:0]
	a.sorter.Reset()
}

func (a *Global) findOccurrences() {
	a.resetOccurrences()
	// live is the physical registers that are live after the current instruction.
	var live mir.RegSet
	for b := len(a.graph.Blocks) - 1; b >= 0; b-- {
		live = a.scanBlock(uint32(b), live)
	}
	a.busy.summarize()
}

// scanBlock records the occurrences in a block. It takes the physical registers that are live after it, and returns
// those that are live before it.
func (a *Global) scanBlock(b uint32, live mir.RegSet) mir.RegSet {
	block := &a.graph.Blocks[b]
	frequency := block.Frequency
	sum, step := a.frequencyFrom[block.End], float64(frequency)+flow.MinFrequency
	for i := block.End; i > block.Start; {
		i--
		sum += step
		a.frequencyFrom[i] = sum
		a.blockOf[i] = b
		in := &a.input[i]
		traits := a.machine.Traits[in.Op]
		def, first := in.Def, in.Use[0]
		atWrite := live
		switch {
		case in.Op == mir.Copy:
			if def.IsVirtual() && first.IsVirtual() {
				a.scanMove(mir.Move{To: def, From: first}, i, frequency)
				a.busy.set(i, live, live)
				continue
			}
			a.addHint(def, first)
		case traits&mir.Constrained != 0:
			atWrite, live = a.scanConstraint(in, live)
		case in.Op < mir.FirstTargetOp:
			a.busy.set(i, live, live)
			if in.Op == mir.Edge {
				a.scanEdge(in, i, frequency)
			} else if in.IsLabel() {
				live = 0
			}
			continue
		}
		if def.IsVirtual() {
			a.addOccurrence(def, occurrence{position: 2*i + 1, isDef: true}, frequency)
			if in.Rematerializable {
				a.addConstant(def, i, block)
			}
		} else if def != 0 {
			atWrite |= def.Bit()
			live &^= def.Bit()
			a.f.Clobbered |= def.Bit()
		}
		if first.IsVirtual() {
			a.addOccurrence(first, occurrence{position: 2 * i}, frequency)
		} else {
			live |= first.Bit()
		}
		if traits&mir.Tied != 0 || in.Use[2] != 0 {
			live |= a.scanOthers(in, i, traits, frequency)
		} else if second := in.Use[1]; second.IsVirtual() {
			a.addOccurrence(second, occurrence{position: 2 * i}, frequency)
		} else {
			live |= second.Bit()
		}
		a.busy.set(i, live, atWrite)
	}
	return live
}

// addHint takes a copy from or to a physical register.
func (a *Global) addHint(to, from mir.Reg) {
	if to.IsVirtual() {
		a.bundles[to].hint = uint8(from)
	} else {
		a.bundles[from].hint = uint8(to)
		a.bundles[from].flags |= isCopySource
	}
}

// scanConstraint takes the physical registers that are live after a Constrained instruction. It returns those that
// are busy where it writes, and those that are live before it.
func (a *Global) scanConstraint(in *mir.Inst, live mir.RegSet) (atWrite, liveBefore mir.RegSet) {
	constraint := a.f.ConstraintOf(in)
	written := constraint.Defs | constraint.Clobbers
	a.f.Clobbered |= written
	atWrite = live | written
	if in.Op == mir.LiveIn {
		// They stay busy up to the label, so that the moves on edges into the block leave them alone.
		return atWrite, atWrite
	}
	if in.Def != 0 {
		atWrite |= constraint.Uses
	}
	return atWrite, live&^constraint.Defs | constraint.Uses
}

// scanOthers records the operands after the first, and returns those that are physical.
func (a *Global) scanOthers(in *mir.Inst, i uint32, traits mir.Traits, frequency float32) (physical mir.RegSet) {
	// A two-address instruction may need a copy of its first operand to its result before it. That must
	// not clobber the other operands, so they interfere with the result, unless a swap can avoid the copy.
	position := 2 * i
	if traits&mir.Tied != 0 {
		a.addAffinity(affinity{to: in.Def, from: in.Use[0]}, frequency/2)
		if isCommutative(in, traits) {
			a.addAffinity(affinity{to: in.Def, from: in.Use[1]}, frequency/2)
		} else {
			position++
		}
	}
	for _, v := range in.Use[1:] {
		switch {
		case !v.IsVirtual():
			physical |= v.Bit()
		case v == in.Use[0]:
			a.addOccurrence(v, occurrence{position: 2 * i}, frequency)
		default:
			a.addOccurrence(v, occurrence{position: position}, frequency)
		}
	}
	return physical
}

func (a *Global) scanEdge(in *mir.Inst, i uint32, frequency float32) {
	for _, move := range a.f.MovesOf(in) {
		a.scanMove(move, i, frequency)
		a.bundles[move.To].flags |= hasPhi
	}
}

// scanMove records a copy or a phi's move. It adds to the spill weights only if coalescing fails.
func (a *Global) scanMove(move mir.Move, i uint32, frequency float32) {
	if move.From == 0 {
		a.addOccurrence(move.To, occurrence{position: 2*i + 1, isDef: true}, frequency)
		return
	}
	a.addOccurrence(move.To, occurrence{position: 2*i + 1, peer: move.From, isDef: true}, 0)
	a.addOccurrence(move.From, occurrence{position: 2 * i, peer: move.To}, 0)
	a.bundles[move.From].flags |= isCopySource
	a.addAffinity(affinity{move.To, move.From, frequency}, frequency)
}

// addOccurrence puts o at the front of a register's list.
func (a *Global) addOccurrence(v mir.Reg, o occurrence, weight float32) {
	b := &a.bundles[v]
	index := uint32(len(a.occurrences))
	last := b.lastOccurrence
	if last == 0 {
		last = index
	}
	o.next = b.firstOccurrence
	b.firstOccurrence, b.lastOccurrence = index, last
	b.weight += weight
	a.occurrences = append(a.occurrences, o)
}
