// Liveness by iterative dataflow costs blocks times registers, though most registers are live in few blocks. Most
// occur in just one chain, which is blocks in a row that are each entered only from the one before. Those are live from
// their first occurrence to their last. For the rest, Global walks up the flow graph from each use, until every path
// meets a definition. That costs nothing for the blocks in which the register is dead. Registers that were made at
// about the same time tend to be live in the same blocks, so one walk serves a batch of 64, with a bit for each.

package regalloc

import (
	"math"
	"math/bits"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// liveness is the state of the walk for one batch.
type liveness struct {
	// batch has the first batchSize of its registers.
	batch     [maxBatch]batchMember
	batchSize int
	// sets is indexed by block. It is all zero between walks.
	sets []liveSets
	// touched has a bit for each block whose sets are not empty, and pending for each whose predecessors must be
	// visited again. Only the words from lowest to highest have any.
	touched, pending []uint64
	lowest, highest  uint32
	// chainEnds is indexed by block: the position after its chain.
	chainEnds []uint32
}

type batchMember struct {
	*bundle
	// next is its first occurrence that may be in a block which is yet to be collected.
	next uint32
	// from is the start of the run of blocks that it is now live through.
	from uint32
}

// liveSets has a bit for each member of the batch.
type liveSets struct{ defined, liveIn, liveOut, _ uint64 }

const (
	maxBatch = 64
	// minSteps is what the walk for each register may take even when the budget is spent.
	minSteps = 32
)

// findLiveRanges gives each virtual register its segments.
func (a *Global) findLiveRanges() {
	blocks := len(a.graph.Blocks)
	a.segments = append(a.segments[:0], segment{})
	a.sets = arena.Remake(a.sets, blocks)
	a.touched = arena.Remake(a.touched, blocks/64+1)
	a.pending = arena.Remake(a.pending, blocks/64+1)
	a.batchSize = 0
	a.renewBudget()
	a.findChains()
	bundles, occurrences := a.bundles, a.occurrences
	for v := int(mir.FirstVirtual); v < len(bundles); v++ {
		b := &bundles[v]
		if b.firstOccurrence == 0 {
			continue
		}
		b.class = a.f.Classes[v]
		from, to := occurrences[b.firstOccurrence].position, occurrences[b.lastOccurrence].position+1
		if b.flags&(hasPhi|isHoisted) == 0 && to <= a.chainEnds[a.blockOf[from/2]] {
			b.first = uint32(len(a.segments))
			b.last, b.cursor = b.first, b.first
			a.segments = append(a.segments, segment{from: from, to: to})
			continue
		}
		if a.parents[v] != mir.Reg(v) {
			continue
		}
		a.batch[a.batchSize] = batchMember{bundle: b, next: b.firstOccurrence}
		a.batchSize++
		// With no budget left, a long range must not take the short ones with it.
		if a.batchSize == maxBatch || a.budget <= 0 {
			a.finishBatch()
		}
	}
	if a.batchSize > 0 {
		a.finishBatch()
	}
}

func (a *Global) findChains() {
	a.chainEnds = arena.Resize(a.chainEnds, len(a.graph.Blocks))
	end := 2 * uint32(len(a.input))
	for b := len(a.chainEnds) - 1; b >= 0; b-- {
		a.chainEnds[b] = end
		if from := a.graph.Predecessors(uint32(b)); len(from) != 1 || int(from[0]) != b-1 {
			end = a.blockStart(uint32(b))
		}
	}
}

// finishBatch does the walk. If that runs out of steps, the registers count as live everywhere.
func (a *Global) finishBatch() {
	batch := a.batch[:a.batchSize]
	a.batchSize = 0
	a.lowest, a.highest = math.MaxUint32, 0
	var hoisted uint64
	for i := range batch {
		if bit := uint64(1) << (i % maxBatch); batch[i].flags&isHoisted == 0 {
			a.markOccurrences(batch[i].bundle, bit)
		} else {
			hoisted |= bit
		}
	}
	isComplete := a.propagateLiveness(max(a.budget, minSteps*len(batch)))
	for ; hoisted != 0; hoisted &= hoisted - 1 {
		a.markLoop(batch[bits.TrailingZeros64(hoisted)].bundle, hoisted&-hoisted)
	}
	before := len(a.segments)
	a.collectSegments()
	a.budget -= len(a.segments) - before
	if isComplete {
		return
	}
	for i := range batch {
		if b := batch[i].bundle; b.flags&isHoisted == 0 {
			b.flags |= isLiveEverywhere
			b.first, b.last = 0, 0
			a.addSegment(b, 0, 2*uint32(len(a.input)))
		}
	}
}

func (l *liveness) touch(block uint32) {
	l.touched[block/64] |= 1 << (block % 64)
	l.lowest, l.highest = min(l.lowest, block/64), max(l.highest, block/64)
}

// markOccurrences notes where a register is defined, and where it is used before that.
func (a *Global) markOccurrences(b *bundle, bit uint64) {
	// Only the edge that ends a block defines a phi, which may be one of its sources too.
	hides := bit
	if b.flags&hasPhi != 0 {
		hides = 0
	}
	occurrences, blockOf := a.occurrences, a.blockOf
	allSets, pending := a.sets, a.pending
	block := blockOf[occurrences[b.firstOccurrence].position/2]
	a.lowest = min(a.lowest, block/64)
	for i := b.firstOccurrence; i != 0; {
		o := &occurrences[i]
		i = o.next
		block = blockOf[o.position/2]
		pending[block/64] |= 1 << (block % 64)
		sets := &allSets[block]
		var defined uint64
		if o.isDef {
			defined = bit
		}
		sets.liveIn |= bit &^ (defined | sets.defined&hides)
		sets.defined |= defined
	}
	a.highest = max(a.highest, block/64)
}

// markLoop makes a hoisted constant live throughout its loop.
func (a *Global) markLoop(b *bundle, bit uint64) {
	loop := a.graph.Blocks[a.blockOf[a.occurrences[b.firstOccurrence].position/2]].Loop
	for _, block := range a.graph.LoopBlocks(loop) {
		a.touch(block)
		a.sets[block].liveIn |= bit
		a.sets[block].liveOut |= bit
	}
}

// propagateLiveness visits the pending blocks, if that takes no more than the allowed steps. It takes the last first,
// since most edges lead forward.
func (a *Global) propagateLiveness(allowed int) (isComplete bool) {
	left := allowed
	sets, pending := a.sets, a.pending
	for word := int(a.highest); word >= 0 && uint32(word) >= a.lowest; {
		if pending[word] == 0 {
			word--
			continue
		}
		a.touched[word] |= pending[word]
		if left <= 0 {
			pending[word] = 0
			left = -1
			continue
		}
		block := uint32(64*word + bits.Len64(pending[word]) - 1)
		pending[word] &^= 1 << (block % 64)
		live := sets[block].liveIn
		if live == 0 {
			continue
		}
		predecessors := a.graph.Predecessors(block)
		left = max(left-len(predecessors), 0)
		for _, from := range predecessors {
			before := &sets[from]
			before.liveOut |= live
			if added := live &^ (before.defined | before.liveIn); added != 0 {
				before.liveIn |= added
				pending[from/64] |= 1 << (from % 64)
				a.lowest, a.highest = min(a.lowest, from/64), max(a.highest, from/64)
				word = max(word, int(from/64))
			}
		}
	}
	a.budget -= allowed - left
	return left >= 0
}

// collectSegments turns what the walk found into segments, in the order of the code, and clears it.
func (a *Global) collectSegments() {
	// open is the registers that are live through the blocks just before next.
	var open uint64
	var next uint32
	for word := a.lowest; word <= a.highest; word++ {
		for rest := a.touched[word]; rest != 0; rest &= rest - 1 {
			block := 64*word + uint32(bits.TrailingZeros64(rest))
			sets, bounds := &a.sets[block], &a.graph.Blocks[block]
			through := sets.liveIn & sets.liveOut &^ sets.defined
			kept := open & through
			if block != next {
				kept = 0
			}
			if open != kept {
				a.endRuns(open&^kept, next-1)
			}
			for started := through &^ kept; started != 0; started &= started - 1 {
				a.batch[bits.TrailingZeros64(started)%maxBatch].from = 2 * bounds.Start
			}
			for partly := (sets.liveIn | sets.defined) &^ through; partly != 0; partly &= partly - 1 {
				i := bits.TrailingZeros64(partly) % maxBatch
				a.addPartOfBlock(&a.batch[i], bounds, sets.liveIn>>i&1 != 0, sets.liveOut>>i&1 != 0)
			}
			*sets = liveSets{}
			open, next = through, block+1
		}
		a.touched[word] = 0
	}
	a.endRuns(open, next-1)
}

// endRuns adds a segment for each of some registers, which have been live through a run of blocks up to last.
func (a *Global) endRuns(members uint64, last uint32) {
	for ; members != 0; members &= members - 1 {
		m := &a.batch[bits.TrailingZeros64(members)%maxBatch]
		a.addSegment(m.bundle, m.from, a.blockEnd(last))
	}
}

// addPartOfBlock adds the segments of a block in which a register is defined or dies.
func (a *Global) addPartOfBlock(m *batchMember, block *flow.Block, isLiveIn, isLiveOut bool) {
	from, to := 2*block.Start, 2*block.End
	// These are the positions just after its definition and its last use, or zero for none.
	var defEnd, useEnd uint32
	occurrences, next := a.occurrences, m.next
	for o := &occurrences[next]; o.position < to; o = &occurrences[next] {
		if o.isDef {
			defEnd = o.position + 1
		} else {
			useEnd = max(useEnd, o.position+1)
		}
		next = o.next
	}
	m.next = next
	if useEnd <= from {
		useEnd = 0 // those uses were in blocks that it is live through
	}
	if !isLiveOut {
		to = useEnd
	}
	if defEnd != 0 {
		if isLiveIn {
			// It is a phi, which the edge that ends the block defines again.
			a.addSegment(m.bundle, from, useEnd)
		}
		from, to = defEnd-1, max(to, defEnd)
	}
	a.addSegment(m.bundle, from, to)
}

// addSegment appends to a live range. It extends the last segment if the two touch.
func (a *Global) addSegment(b *bundle, from, to uint32) {
	if last := &a.segments[b.last]; b.last != 0 && last.to >= from {
		last.to = to
		return
	}
	index := uint32(len(a.segments))
	if b.last == 0 {
		b.first = index
		b.cursor = index
	} else {
		a.segments[b.last].next = index
	}
	b.last = index
	a.segments = append(a.segments, segment{from: from, to: to})
}
