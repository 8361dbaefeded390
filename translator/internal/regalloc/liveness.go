// Liveness by iterative dataflow costs blocks times registers, though most registers are live in few
// blocks. So Global takes one register at a time. Most occur in one block, and are live from their first
// occurrence to their last. For the rest it walks up the flow graph from each use, until every path meets
// a definition. That costs nothing for the blocks in which the register is dead. Most edges lead to the next
// block in the code, and the walk takes a whole run of those in one step, on sets of blocks.

package regalloc

import (
	"math"
	"math/bits"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// liveness is the state of the walk for one register. It is all zero between walks.
type liveness struct {
	// sets has an entry for each 64 blocks. The walk has touched only those from lowest to highest.
	sets            []blockSets
	lowest, highest uint32
	// visits is indexed by block, and used for those in which the register occurs.
	visits []blockLiveness
	// liveInBlocks is the worklist: the live-in blocks whose predecessors are yet to be visited.
	liveInBlocks []uint32
}

// blockSets has a bit for each of 64 blocks.
type blockSets struct {
	// The walk goes no further up from a closed block: the register is defined there, or known to be live-in.
	occurs, liveOut, closed uint64
	// These two stay between walks. A block is fallen into if the one before it, in the same entry, leads to it.
	isFallenInto, hasOtherEdges uint64
}

// A blockLiveness is what the walk knows of a register in a block where it occurs.
type blockLiveness struct {
	// defEnd and useEnd are the positions just after its definition and its last use, or zero for none.
	defEnd, useEnd uint32
	// isUsedFirst is set if a use comes before any definition.
	isUsedFirst bool
}

// minSteps is what a walk may take even when the budget is spent.
const minSteps = 32

// findLiveRanges gives each virtual register its segments.
func (a *Global) findLiveRanges() {
	blocks := len(a.graph.Blocks)
	a.segments = append(a.segments[:0], segment{})
	a.visits = arena.Remake(a.visits, blocks)
	a.sets = arena.Remake(a.sets, blocks/64+1)
	a.describeBlocks()
	a.renewBudget()
	for v := mir.FirstVirtual; int(v) < len(a.bundles); v++ {
		b := &a.bundles[v]
		b.class = a.f.Classes[v]
		if b.firstOccurrence == 0 || b.parent != 0 {
			continue
		}
		if b.flags&spansBlocks == 0 {
			a.addSegment(b, a.occurrences[b.firstOccurrence].position, a.occurrences[b.lastOccurrence].position+1)
		} else {
			a.findLiveRange(b)
		}
	}
}

// findLiveRange does the walk. If that runs out of steps, the register counts as live everywhere.
func (a *Global) findLiveRange(b *bundle) {
	a.lowest, a.highest = math.MaxUint32, 0
	a.liveInBlocks = a.liveInBlocks[:0]
	var block uint32
	for i := b.firstOccurrence; i != 0; i = a.occurrences[i].next {
		o := &a.occurrences[i]
		block = a.blockOf[o.position/2]
		a.lowest, a.highest = min(a.lowest, block), max(a.highest, block)
		visit := &a.visits[block]
		sets := &a.sets[block/64]
		sets.occurs |= 1 << (block % 64)
		sets.closed |= 1 << (block % 64)
		if o.isDef {
			visit.defEnd = o.position + 1
			continue
		}
		visit.useEnd = max(visit.useEnd, o.position+1)
		if !visit.isUsedFirst && (visit.defEnd == 0 || visit.defEnd > o.position) {
			visit.isUsedFirst = true
			a.liveInBlocks = append(a.liveInBlocks, block)
		}
	}
	// A hoisted constant has no definition, so its walk stops at the boundary of its loop.
	loop := flow.NoLoop
	if b.flags&isHoisted != 0 {
		loop = a.graph.Blocks[block].Loop
	}
	isComplete := a.propagateLiveness(loop)
	a.collectSegments(b)
	if !isComplete {
		b.flags |= isLiveEverywhere
		b.first, b.last = 0, 0
		a.addSegment(b, 0, 2*uint32(len(a.input)))
	}
}

// propagateLiveness empties the worklist, if the budget allows. It stays within loop, if there is one.
func (a *Global) propagateLiveness(loop uint32) (isComplete bool) {
	allowed := max(a.budget, minSteps)
	left := allowed
	for len(a.liveInBlocks) > 0 && left > 0 {
		last := a.liveInBlocks[len(a.liveInBlocks)-1]
		a.liveInBlocks = a.liveInBlocks[:len(a.liveInBlocks)-1]
		// The register flows up through the blocks that fall into the next, as far as the first closed one.
		sets := &a.sets[last/64]
		upToLast := uint64(2)<<(last%64) - 1
		stops := (^sets.isFallenInto | sets.closed<<1) & upToLast
		if loop != flow.NoLoop {
			stops = upToLast
		}
		run := upToLast &^ (1<<((bits.Len64(stops)-1)&63) - 1)
		sets.closed |= run
		left -= bits.OnesCount64(run)
		if loop == flow.NoLoop {
			sets.liveOut |= run & sets.isFallenInto >> 1
			run &= sets.hasOtherEdges
		}
		for ; run != 0; run &= run - 1 {
			left -= a.visitPredecessors(last&^63+uint32(bits.TrailingZeros64(run)), loop)
		}
	}
	a.budget -= allowed - left
	return len(a.liveInBlocks) == 0
}

// visitPredecessors makes the register live out of those of a block. It returns the number of extra steps.
func (a *Global) visitPredecessors(block, loop uint32) int {
	predecessors := a.graph.Predecessors(block)
	for _, from := range predecessors {
		if loop != flow.NoLoop && !a.graph.Contains(loop, from) {
			continue
		}
		sets := &a.sets[from/64]
		sets.liveOut |= 1 << (from % 64)
		if sets.closed&(1<<(from%64)) == 0 {
			sets.closed |= 1 << (from % 64)
			a.liveInBlocks = append(a.liveInBlocks, from)
			a.lowest, a.highest = min(a.lowest, from), max(a.highest, from)
		}
	}
	return len(predecessors) - 1
}

// describeBlocks fills in the sets that hold for all registers.
func (a *Global) describeBlocks() {
	for block := range uint32(len(a.graph.Blocks)) {
		sets := &a.sets[block/64]
		for _, from := range a.graph.Predecessors(block) {
			if from+1 == block && block%64 != 0 {
				sets.isFallenInto |= 1 << (block % 64)
			} else {
				sets.hasOtherEdges |= 1 << (block % 64)
			}
		}
	}
}

// collectSegments turns what the walk found into segments, in the order of the code, and clears it.
func (a *Global) collectSegments(b *bundle) {
	for word := a.lowest / 64; word <= a.highest/64; word++ {
		sets := &a.sets[word]
		through := sets.liveOut &^ sets.occurs
		for rest := sets.closed; rest != 0; {
			bit := uint32(bits.TrailingZeros64(rest))
			block := 64*word + bit
			if run := uint32(bits.TrailingZeros64(^(through >> bit))); run > 0 {
				a.addSegment(b, a.blockStart(block), a.blockEnd(block+run-1))
				rest &^= 1<<(bit+run) - 1
				continue
			}
			a.addOccupiedBlock(b, block, sets.liveOut>>bit&1 != 0)
			rest &= rest - 1
		}
		sets.occurs = 0
		sets.liveOut = 0
		sets.closed = 0
	}
}

// addOccupiedBlock adds the segments of a block in which the register occurs.
func (a *Global) addOccupiedBlock(b *bundle, block uint32, isLiveOut bool) {
	visit := &a.visits[block]
	from, to := a.blockStart(block), a.blockEnd(block)
	if !isLiveOut {
		to = visit.useEnd
	}
	if visit.defEnd != 0 {
		if visit.isUsedFirst {
			// It is a phi, which the edge that ends the block defines again.
			a.addSegment(b, from, visit.useEnd)
		}
		from, to = visit.defEnd-1, max(to, visit.defEnd)
	}
	a.addSegment(b, from, to)
	*visit = blockLiveness{}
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
