// Many attempts to split a bundle find no register that is worth a reservation, and cutting it into pieces costs much
// more than looking at its few occurrences. A reservation pays only if it carries the bundle from one occurrence to the
// next. So the register must be free between two in one block, or else both from one to the end of its block and from
// the start of a block to one. Only such registers are tried. The second kind counts only in loops: elsewhere the
// rewrite's cache does about as well.

package regalloc

import (
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// minShare is the part of a bundle's weight that a register must be able to serve.
const minShare = 1.0 / 6

// An access is an occurrence that needs a register in the positions [from, to), as a coalesced move does not.
type access struct {
	block, from, to uint32
	frequency       float32
	// These registers are free from the start of its block, to the end of that, and from the access before it there.
	freeBefore, freeAfter, freeBetween mir.RegSet
	isDef                              bool
}

func (a *Global) findAccesses(v mir.Reg) {
	b := &a.bundles[v]
	all := a.allocatable[b.class]
	accesses := a.accesses[:0]
	for i := b.firstOccurrence; i != 0; i = a.occurrences[i].next {
		o := &a.occurrences[i]
		if a.root(o.peer) == v {
			continue
		}
		accesses = append(accesses, access{})
		x := &accesses[len(accesses)-1]
		x.block = a.blockOf[o.position/2]
		x.from, x.to = o.start(), o.position+1
		block := &a.graph.Blocks[x.block]
		x.frequency = block.Frequency
		x.isDef = o.isDef
		if all&^a.busy.at(x.from) == 0 {
			continue
		}
		x.freeAfter = all &^ a.busy.within(x.from, 2*block.End)
		if n := len(accesses); n > 1 && accesses[n-2].block == x.block {
			x.freeBetween = all &^ a.busy.within(min(accesses[n-2].from, x.from), max(accesses[n-2].to, x.to))
		}
		if !x.isDef && block.Loop != flow.NoLoop {
			x.freeBefore = all &^ a.busy.within(2*block.Start, x.to)
		}
	}
	a.accesses = accesses
}

// worthwhileRegs is those that could carry the bundle between accesses. There are none unless the accesses that they
// could serve run more often than minGain.
func (a *Global) worthwhileRegs(b *bundle, minGain float32) mir.RegSet {
	var before, after, between mir.RegSet
	for i := range a.accesses {
		x := &a.accesses[i]
		before |= x.freeBefore
		after |= x.freeAfter
		between |= x.freeBetween
	}
	regs := before&after | between
	var gain, inBlocks float32
	for i := range a.accesses {
		x := &a.accesses[i]
		if i == 0 || a.accesses[i-1].block != x.block {
			inBlocks += x.frequency
		}
		if (x.freeBefore|x.freeBetween)&regs != 0 {
			gain += x.frequency
		}
	}
	switch {
	case gain <= max(minGain, b.weight*minShare):
		return 0
	case inBlocks < 2*saveCost:
		return regs &^ a.unsaved()
	}
	return regs
}
