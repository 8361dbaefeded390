// Package layout orders allocated blocks so that the frequent edges fall through.
//
// A taken jump costs more than falling through, but each block can fall into only one other, and be
// fallen into from only one. As Pettis and Hansen did, this pass takes the edges from the heaviest down,
// and joins two chains of blocks whenever an edge leads from the end of one to the start of another.
// That also rotates loops, since the lightest edge of a cycle is the one left to jump:
//
//	head: branch if done to exit              jump head
//	body: ...                           body: ...
//	      jump head                     head: branch if not done to body
//	exit:                               exit:
//
// The chains then go in the order of the code, with the cold ones last. Jumps to empty blocks are
// threaded beforehand. emit.go writes the result, and replaces a jump to a small block by a copy of it.
package layout

import (
	"math"

	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// A Layout is the pass. It keeps its buffers between functions.
type Layout struct {
	graph
	// prologue is the block that starts with BuildFrame, or zero. The blocks before it have no frame.
	prologue uint32
	// order is the blocks that have been placed.
	order  []uint32
	sorter flow.Sorter
}

const (
	none uint32 = math.MaxUint32
	// A block that runs less often than coldFrequency goes to the end.
	coldFrequency = 1.0 / 200
)

// An edgeID names the jump or the branch of a block.
type edgeID uint32

func jumpOf(b uint32) edgeID { return edgeID(2 * b) }

func branchOf(b uint32) edgeID { return edgeID(2*b + 1) }

func (e edgeID) from() uint32 { return uint32(e / 2) }

func (e edgeID) isBranch() bool { return e%2 != 0 }

// Run reorders the code that regalloc.Global leaves. It sets the Alignment of the labels that start hot loops.
// If a Wrapper has just read the same code, it takes over that one's graph.
func (l *Layout) Run(f *mir.Func, machine *mir.Machine, wrapper *Wrapper) {
	if input := f.Rewrite(); wrapper.isCurrent {
		l.graph, wrapper.graph = wrapper.graph, l.graph
		wrapper.isCurrent = false
	} else {
		l.read(f, input, machine)
	}
	l.prologue = 0
	for f.HasLatePrologue && l.input[l.blocks[l.prologue].start+1].Op != mir.BuildFrame {
		l.prologue++
	}
	l.threadJumps()
	l.buildChains()
	l.placeChains()
	l.emit()
}

// threadJumps redirects the edges into each block that has only a jump, except the entry.
func (l *Layout) threadJumps() {
	for i := 1; i < len(l.blocks); i++ {
		if b := &l.blocks[i]; b.end == b.start+1 && b.branchTo == none && b.jumpTo != none {
			// The last block of an empty, endless loop finds itself here, and so stays.
			b.forward = l.finalTarget(b.jumpTo)
		}
	}
	for i := range uint32(len(l.blocks)) {
		b := &l.blocks[i]
		if target := l.finalTarget(i); target != i {
			b.nextAlias = l.blocks[target].nextAlias
			l.blocks[target].nextAlias = i
			b.isPlaced = true
			continue
		}
		if b.jumpTo != none {
			b.jumpTo = l.finalTarget(b.jumpTo)
		}
		if b.branchTo != none {
			b.branchTo = l.finalTarget(b.branchTo)
			if b.branchTo == b.jumpTo {
				b.branchTo = none
			}
		}
	}
}

// finalTarget is where a jump to b leads, past any empty blocks. It shortens the path.
func (l *Layout) finalTarget(b uint32) uint32 {
	blocks := l.blocks
	for blocks[b].forward != b {
		blocks[b].forward = blocks[blocks[b].forward].forward
		b = blocks[b].forward
	}
	return b
}

func (l *Layout) buildChains() {
	l.sorter.Reset()
	for i := range uint32(len(l.blocks)) {
		b := &l.blocks[i]
		if b.isPlaced || b.jumpTo == none {
			continue
		}
		branch, jump := l.edgeFrequencies(b)
		if b.branchTo == none {
			// Falling through here saves a whole instruction.
			l.sorter.Add(uint32(jumpOf(i)), 2*jump)
		} else {
			l.sorter.Add(uint32(jumpOf(i)), jump)
			l.sorter.Add(uint32(branchOf(i)), branch)
		}
	}
	for _, item := range l.sorter.Sorted() {
		edge := edgeID(item)
		tail := &l.blocks[edge.from()]
		to := tail.jumpTo
		if edge.isBranch() {
			to = tail.branchTo
		}
		head := &l.blocks[to]
		if tail.next != none || head.previous != none || tail.otherEnd == to {
			continue // one is in the middle of a chain, or the edge would close a cycle
		}
		tail.next, head.previous = to, edge.from()
		first, last := tail.otherEnd, head.otherEnd
		l.blocks[first].otherEnd, l.blocks[last].otherEnd = last, first
	}
}

// placeChains keeps together the blocks that have a frame, with a late prologue first among them. So the unwinder's
// rules change only there, and at their end.
func (l *Layout) placeChains() {
	l.order = l.order[:0]
	l.placeChainOf(0)
	if !l.blocks[l.prologue].isPlaced {
		l.placeChainOf(l.prologue)
	}
	l.placeChainsOf(l.prologue, uint32(len(l.blocks)))
	l.placeChainsOf(0, l.prologue)
}

// placeChainsOf lists the chains of some blocks in the order of the first in each that is not cold, and then the rest.
func (l *Layout) placeChainsOf(start, end uint32) {
	for _, minFrequency := range [...]float32{coldFrequency, 0} {
		for i := start; i < end; i++ {
			if !l.blocks[i].isPlaced && l.blocks[i].frequency >= minFrequency {
				l.placeChainOf(i)
			}
		}
	}
}

func (l *Layout) placeChainOf(member uint32) {
	head := member
	for l.blocks[head].previous != none {
		head = l.blocks[head].previous
	}
	for b := head; b != none; b = l.blocks[b].next {
		l.placeBlock(b)
	}
}

func (l *Layout) placeBlock(i uint32) {
	b := &l.blocks[i]
	b.isPlaced = true
	l.order = append(l.order, i)
	branch, jump := l.edgeFrequencies(b)
	if b.branchTo != none && l.blocks[b.branchTo].isPlaced {
		l.blocks[b.branchTo].backFrequency += branch
	}
	if b.jumpTo != none && l.blocks[b.jumpTo].isPlaced {
		l.blocks[b.jumpTo].backFrequency += jump
	}
}
