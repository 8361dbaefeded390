// The later phases of Global look at one virtual register at a time, and must not search the code for it.
// So one backward scan links the occurrences of each into a list, in the order of the code. The same scan
// collects hints and affinities, and marks the physical registers that instructions need by name as busy.
// Those are live only within a block, so the scan has their liveness at hand.

package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

func (a *Global) findOccurrences() {
	n := len(a.input)
	a.bundles = arena.Remake(a.bundles, len(a.f.Classes))
	a.blockOf = arena.Remake(a.blockOf, n)
	a.occurrences = append(a.occurrences[:0], occurrence{})
	a.affinities = a.affinities[:0]
	a.constants = a.constants[:0]
	a.sorter.Reset()
	blocks := a.graph.Blocks
	busy := arena.Remake(a.busy.levels[0], 2*n+1)
	var live mir.RegSet
	for b := len(blocks) - 1; b >= 0; b-- {
		block := &blocks[b]
		for i := int(block.End) - 1; i >= int(block.Start); i-- {
			a.blockOf[i] = uint32(b)
			busy[2*i], busy[2*i+1], live = a.scanInst(uint32(i), block, live)
		}
	}
	a.busy.levels[0] = busy
	a.busy.summarize()
}

// scanInst records the occurrences in instruction i. It takes the physical registers that are live after
// it. It returns those that are busy where it reads and where it writes, and those that are live before it.
func (a *Global) scanInst(i uint32, block *flow.Block, live mir.RegSet) (atRead, atWrite, liveBefore mir.RegSet) {
	in := &a.input[i]
	traits := a.machine.Traits[in.Op]
	def := in.Def
	atWrite = live
	switch {
	case in.IsLabel():
		return live, live, 0
	case in.Op == mir.Edge:
		for _, move := range a.f.MovesOf(in) {
			a.addMoveOccurrences(move.To, move.From, i, block)
			a.bundles[move.To].flags |= spansBlocks | hasPhi
		}
		return live, live, live
	case in.Op == mir.Copy && def.IsVirtual() && in.Use[0].IsVirtual():
		a.addMoveOccurrences(def, in.Use[0], i, block)
		return live, live, live
	case in.Op == mir.Copy && def.IsVirtual():
		a.bundles[def].hint = uint8(in.Use[0])
	case in.Op == mir.Copy:
		a.bundles[in.Use[0]].hint = uint8(def)
		a.bundles[in.Use[0]].flags |= isCopySource
	case traits&mir.Constrained != 0:
		constraint := a.f.ConstraintOf(in)
		written := constraint.Defs | constraint.Clobbers
		atWrite |= written
		a.f.Clobbered |= written
		if in.Op == mir.LiveIn {
			// They stay busy up to the label, so that the moves on edges into the block leave them alone.
			return atWrite, atWrite, atWrite
		}
		live = live&^constraint.Defs | constraint.Uses
		if def != 0 {
			atWrite |= constraint.Uses
		}
	}
	if def.IsVirtual() {
		a.addOccurrence(def, occurrence{position: 2*i + 1, isDef: true}, block)
		if in.Rematerializable {
			a.addConstant(def, i, block)
		}
	} else if def != 0 {
		atWrite |= def.Bit()
		live &^= def.Bit()
		a.f.Clobbered |= def.Bit()
	}
	// A two-address instruction may need a copy of its first operand to its result before it. That must
	// not clobber the other operands, so they interfere with the result, unless a swap can avoid the copy.
	othersPosition := 2 * i
	if traits&mir.Tied != 0 {
		a.addAffinity(affinity{to: def, from: in.Use[0]}, block.Frequency/2)
		if isCommutative(in, traits) {
			a.addAffinity(affinity{to: def, from: in.Use[1]}, block.Frequency/2)
		} else {
			othersPosition++
		}
	}
	first, second := in.Use[0], in.Use[1]
	if first.IsVirtual() {
		a.addOccurrence(first, occurrence{position: 2 * i}, block)
	} else {
		live |= first.Bit()
	}
	if second.IsVirtual() {
		a.addUse(second, first, othersPosition, block)
	} else {
		live |= second.Bit()
	}
	if third := in.Use[2]; third.IsVirtual() {
		a.addUse(third, first, othersPosition, block)
	} else {
		live |= third.Bit()
	}
	return live, atWrite, live
}

// addUse adds an operand after the first. If it is the same as the first, it is read with that.
func (a *Global) addUse(v, first mir.Reg, position uint32, block *flow.Block) {
	if v == first {
		position &^= 1
	}
	a.addOccurrence(v, occurrence{position: position}, block)
}

// addOccurrence puts o at the front of a register's list.
func (a *Global) addOccurrence(v mir.Reg, o occurrence, block *flow.Block) {
	b := &a.bundles[v]
	index := uint32(len(a.occurrences))
	if b.firstOccurrence == 0 {
		b.lastOccurrence = index
	} else if a.occurrences[b.firstOccurrence].position >= 2*block.End {
		b.flags |= spansBlocks
	}
	if o.peer == 0 {
		b.weight += block.Frequency
	}
	o.next = b.firstOccurrence
	a.occurrences = append(a.occurrences, o)
	b.firstOccurrence = index
}

// addMoveOccurrences records a copy or a phi's move. from is zero for an immediate.
func (a *Global) addMoveOccurrences(to, from mir.Reg, i uint32, block *flow.Block) {
	a.addOccurrence(to, occurrence{position: 2*i + 1, peer: from, isDef: true}, block)
	if from != 0 {
		a.addOccurrence(from, occurrence{position: 2 * i, peer: to}, block)
		a.bundles[from].flags |= isCopySource
		a.addAffinity(affinity{to, from, block.Frequency}, block.Frequency)
	}
}
