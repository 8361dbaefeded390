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
	a.pieces = a.pieces[:0]
	for s := a.bundles[v].first; s != 0; s = a.segments[s].next {
		from, to := a.segments[s].from, a.segments[s].to
		first := a.blockOf[from/2]
		for i, near := range a.nearUse[first : a.blockOf[(to-1)/2]+1] {
			if near == v {
				a.extendPiece(first+uint32(i), from, to)
			}
		}
	}
	for i := range a.pieces {
		p := &a.pieces[i]
		p.busy = a.busy.within(p.from, p.to)
	}
	a.eachOccurrence(v, func(p *piece, _ *occurrence) { p.numOccurrences++ })
}

// extendPiece adds to a block's piece its part of a segment.
func (a *Global) extendPiece(block, from, to uint32) {
	if a.pieceOf[block] == 0 {
		a.pieces = append(a.pieces, piece{})
		p := &a.pieces[len(a.pieces)-1]
		p.block = block
		p.from = max(a.blockStart(block), from)
		p.frequency = a.graph.Blocks[block].Frequency
		a.pieceOf[block] = uint32(len(a.pieces))
	}
	a.pieces[len(a.pieces)-1].to = min(a.blockEnd(block), to)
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
