// Each step of splitting takes time for each piece. Yet a typical bundle that is split passes through fifteen blocks
// for each one that uses it, and holding a register through them would save one reload in all that code. So only the
// blocks near a use get pieces: those around it in the code, and those of a loop around it that is not too large for
// the bundle's number of uses. In the others the bundle is in its slot.

package regalloc

import (
	"math"
	"math/bits"

	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

const (
	// nearBlocks is how many on each side of a use, in the order of the code, are near it.
	nearBlocks = 1
	// A loop is near its uses if it has at most minLoopBlocks blocks, and loopBlocksPerUse more for each access.
	minLoopBlocks, loopBlocksPerUse = 16, 4
)

func (a *Global) findPieces(v mir.Reg) {
	lowest, highest := a.markNearAccesses()
	a.pieces = a.pieces[:0]
	for s := a.bundles[v].first; s != 0; s = a.segments[s].next {
		a.addPieces(a.segments[s].from, a.segments[s].to, lowest, highest)
	}
	clear(a.near[lowest/64 : highest/64+1])
	for i := range a.pieces {
		p := &a.pieces[i]
		a.pieceOf[p.block] = p
		p.busy = a.busy.within(p.from, p.to)
	}
	a.used = a.used[:0]
	for i := range a.accesses {
		p := a.pieceOf[a.accesses[i].block]
		if p.numOccurrences == 0 {
			a.used = append(a.used, p)
		}
		p.numOccurrences++
	}
}

// addPieces adds the parts of a segment that are in near blocks. All of those are from lowest to highest.
func (a *Global) addPieces(from, to, lowest, highest uint32) {
	first, last := max(a.blockOf[from/2], lowest), min(a.blockOf[(to-1)/2], highest)
	for word := first / 64; first <= last; word++ {
		for rest := a.near[word] >> (first % 64) << (first % 64); rest != 0; rest &= rest - 1 {
			b := 64*word + uint32(bits.TrailingZeros64(rest))
			if b > last {
				return
			}
			block := &a.graph.Blocks[b]
			if len(a.pieces) == 0 || a.pieces[len(a.pieces)-1].block != b {
				a.pieces = append(a.pieces, piece{})
				p := &a.pieces[len(a.pieces)-1]
				p.block = b
				p.from = max(2*block.Start, from)
				p.frequency = block.Frequency
			}
			a.pieces[len(a.pieces)-1].to = min(2*block.End, to)
		}
		first = 64 * (word + 1)
	}
}

// markNearAccesses sets the bits of the blocks that may get pieces, and returns the first and the last of them.
func (a *Global) markNearAccesses() (lowest, highest uint32) {
	near := a.near
	lowest = math.MaxUint32
	maxLoopSize := minLoopBlocks + loopBlocksPerUse*len(a.accesses)
	// The loops come first, so that a marked block means a marked loop.
	for i := range a.accesses {
		block := a.accesses[i].block
		if near[block/64]>>(block%64)&1 != 0 {
			continue
		}
		if loop := a.graph.LargestLoopAround(block, maxLoopSize); loop != flow.NoLoop {
			for _, b := range a.graph.LoopBlocks(loop) {
				near[b/64] |= 1 << (b % 64)
				lowest, highest = min(lowest, b), max(highest, b)
			}
			a.budget -= a.graph.LoopSize(loop)
		}
	}
	for i := range a.accesses {
		block := a.accesses[i].block
		first, last := block-min(block, nearBlocks), block+nearBlocks
		around := uint64(1)<<(last-first+1) - 1
		near[first/64] |= around << (first % 64)
		near[first/64+1] |= around >> (64 - first%64)
		lowest, highest = min(lowest, first), max(highest, last)
	}
	return lowest, highest
}
