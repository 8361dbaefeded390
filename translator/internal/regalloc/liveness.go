// Liveness by iterative dataflow costs blocks times registers, though most registers are live in few
// blocks. So Global takes one register at a time. Most occur in one block, and are live from their first
// occurrence to their last. For the rest it walks up the flow graph from each use, until every path meets
// a definition. That costs nothing for the blocks in which the register is dead.

package regalloc

import (
	"math"
	"math/bits"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// liveness is the state of the walk for one register.
type liveness struct {
	// visits is indexed by block. It is all zero between walks.
	visits []blockLiveness
	// visited has a bit for each block that the walk reached. All are between lowest and highest.
	visited         []uint64
	lowest, highest uint32
	// liveInBlocks is the worklist: the live-in blocks whose predecessors are yet to be visited.
	liveInBlocks []uint32
}

// A blockLiveness is what the walk knows of a register in one block.
type blockLiveness struct {
	// defEnd and useEnd are the positions just after its definition and its last use, or zero for none.
	defEnd, useEnd  uint32
	liveIn, liveOut bool
}

// minSteps is what a walk may take even when the budget is spent.
const minSteps = 32

// findLiveRanges gives each virtual register its segments.
func (a *Global) findLiveRanges() {
	blocks := len(a.graph.Blocks)
	a.segments = append(a.segments[:0], segment{})
	a.visits = arena.Remake(a.visits, blocks)
	a.visited = arena.Remake(a.visited, blocks/64+1)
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
	// A hoisted constant has no definition, so its walk stops at the boundary of its loop.
	loop := flow.NoLoop
	for i := b.firstOccurrence; i != 0; i = a.occurrences[i].next {
		o := &a.occurrences[i]
		block := a.blockOf[o.position/2]
		visit := a.visit(block)
		if b.flags&isHoisted != 0 {
			loop = a.graph.Blocks[block].Loop
		}
		if o.isDef {
			visit.defEnd = o.position + 1
			continue
		}
		visit.useEnd = max(visit.useEnd, o.position+1)
		if !visit.liveIn && (visit.defEnd == 0 || visit.defEnd > o.position) {
			visit.liveIn = true
			a.liveInBlocks = append(a.liveInBlocks, block)
		}
	}
	a.propagateLiveness(loop)
	a.collectSegments(b)
	if len(a.liveInBlocks) > 0 {
		b.flags |= isLiveEverywhere
		b.first, b.last = 0, 0
		a.addSegment(b, 0, 2*uint32(len(a.input)))
	}
}

// propagateLiveness empties the worklist, as far as the budget allows. It stays within loop, if there is one.
func (a *Global) propagateLiveness(loop uint32) {
	edges := a.graph.Edges
	allowed := max(a.budget, minSteps)
	left := allowed
	for len(a.liveInBlocks) > 0 && left > 0 {
		block := a.liveInBlocks[len(a.liveInBlocks)-1]
		a.liveInBlocks = a.liveInBlocks[:len(a.liveInBlocks)-1]
		for _, e := range a.graph.InEdges(block) {
			from := edges[e].From
			left--
			if loop != flow.NoLoop && !a.graph.Contains(loop, from) {
				continue
			}
			visit := a.visit(from)
			visit.liveOut = true
			if !visit.liveIn && visit.defEnd == 0 {
				visit.liveIn = true
				a.liveInBlocks = append(a.liveInBlocks, from)
			}
		}
	}
	a.budget -= allowed - left
}

// visit marks a block as reached, and returns its entry.
func (a *Global) visit(b uint32) *blockLiveness {
	a.visited[b/64] |= 1 << (b % 64)
	a.lowest, a.highest = min(a.lowest, b), max(a.highest, b)
	return &a.visits[b]
}

// collectSegments turns the visits into segments, in the order of the code, and clears them.
func (a *Global) collectSegments(b *bundle) {
	for word := a.lowest / 64; word <= a.highest/64; word++ {
		for set := a.visited[word]; set != 0; set &= set - 1 {
			block := 64*word + uint32(bits.TrailingZeros64(set))
			visit := a.visits[block]
			clear(a.visits[block : block+1])
			from, to := a.blockStart(block), a.blockEnd(block)
			if !visit.liveOut {
				to = visit.useEnd
			}
			if visit.defEnd == 0 {
				a.addSegment(b, from, to)
				continue
			}
			if visit.liveIn {
				// It is a phi, which the edge that ends the block defines again.
				a.addSegment(b, from, visit.useEnd)
			}
			a.addSegment(b, visit.defEnd-1, max(to, visit.defEnd))
		}
		a.visited[word] = 0
	}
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
