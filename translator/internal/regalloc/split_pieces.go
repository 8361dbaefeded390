// Each step of splitting takes time for each piece. Yet a typical bundle that is split passes through fifteen blocks
// for each one that uses it, and holding a register through them would save one reload in all that code. So only the
// blocks near a use get pieces: those around it in the code, and those of a loop around it that is not too large for
// the bundle's number of uses. In the others the bundle is in its slot.

package regalloc

import (
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

const (
	// nearBlocks is how many on each side of a use, in the order of the code, are near it.
	nearBlocks = 2
	// A loop is near its uses if it has at most minLoopBlocks blocks, and loopBlocksPerUse more for each occurrence.
	minLoopBlocks, loopBlocksPerUse = 16, 8
)

func (a *Global) findPieces(v mir.Reg) {
	a.markNearUses(v)
	pieces := a.pieces[:0]
	blocks := a.graph.Blocks
	for s := a.bundles[v].first; s != 0; s = a.segments[s].next {
		from, to := a.segments[s].from, a.segments[s].to
		first := a.blockOf[from/2]
		for i, near := range a.nearUse[first : a.blockOf[(to-1)/2]+1] {
			if near != v {
				continue
			}
			block := first + uint32(i)
			if len(pieces) == 0 || pieces[len(pieces)-1].block != block {
				pieces = append(pieces, piece{})
				p := &pieces[len(pieces)-1]
				p.block = block
				p.from = max(2*blocks[block].Start, from)
				p.frequency = blocks[block].Frequency
			}
			pieces[len(pieces)-1].to = min(2*blocks[block].End, to)
		}
	}
	a.pieces = pieces
	for i := range pieces {
		p := &pieces[i]
		a.pieceOf[p.block] = p
		p.busy = a.busy.within(p.from, p.to)
	}
	a.used = a.used[:0]
	a.eachOccurrence(v, func(p *piece, _ *occurrence) {
		if p.numOccurrences == 0 {
			a.used = append(a.used, p)
		}
		p.numOccurrences++
	})
}

// markNearUses sets nearUse to v for the blocks that may get pieces.
func (a *Global) markNearUses(v mir.Reg) {
	uses := 0
	for i := a.bundles[v].firstOccurrence; i != 0; i = a.occurrences[i].next {
		uses++
	}
	maxLoopSize := minLoopBlocks + loopBlocksPerUse*uses
	// The loops come first, so that a marked block means a marked loop.
	for i := a.bundles[v].firstOccurrence; i != 0; i = a.occurrences[i].next {
		block := a.blockOf[a.occurrences[i].position/2]
		if a.nearUse[block] == v {
			continue
		}
		if loop := a.graph.LargestLoopAround(block, maxLoopSize); loop != flow.NoLoop {
			for _, b := range a.graph.LoopBlocks(loop) {
				a.nearUse[b] = v
			}
			a.budget -= a.graph.LoopSize(loop)
		}
	}
	for i := a.bundles[v].firstOccurrence; i != 0; i = a.occurrences[i].next {
		block := a.blockOf[a.occurrences[i].position/2]
		around := a.nearUse[block-min(block, nearBlocks) : min(int(block+nearBlocks+1), len(a.nearUse))]
		for b := range around {
			around[b] = v
		}
	}
}
