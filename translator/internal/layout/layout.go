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

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

// A Layout is the pass. It keeps its buffers between functions.
type Layout struct {
	traits []mir.Traits
	f      *mir.Func
	input  []mir.Inst
	blocks []block
	// blockAt is indexed by label.
	blockAt []uint32
	// order is the blocks that have been placed.
	order  []uint32
	sorter flow.Sorter
}

// A block is a Label and a body, in input[start:end]. A jump may follow, or a conditional branch and a jump.
type block struct {
	start, end uint32
	frequency  float32
	// branchTo and jumpTo are the targets of the branch and the jump, or none.
	branchTo, jumpTo uint32
	// forward is the block that an empty one is threaded to, and any other's own index. nextAlias links
	// a block to the empty ones whose labels it takes over.
	forward, nextAlias uint32
	// next and previous are its neighbours in a chain. At either end of a chain, otherEnd is the opposite one.
	next, previous, otherEnd uint32
	// backFrequency is that of the backward jumps to it, in the new order.
	backFrequency float32
	// isPlaced is set once it is in the order, or if it was threaded away and needs no place.
	isPlaced bool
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

// Reserve makes room for the code of so many IR values.
func (l *Layout) Reserve(values int) { l.blocks = make([]block, 0, values/2) }

// Run reorders the code that regalloc.Global leaves. It sets the Alignment of the labels that start hot loops.
func (l *Layout) Run(f *mir.Func, machine *mir.Machine) {
	l.f = f
	l.traits = machine.Traits
	l.input = f.Rewrite()
	l.findBlocks()
	l.findExits()
	l.threadJumps()
	l.buildChains()
	l.placeChains()
	l.emit()
}

func (l *Layout) findBlocks() {
	l.blocks = l.blocks[:0]
	l.blockAt = arena.Remake(l.blockAt, int(l.f.NumLabels))
	for i := range l.input {
		in := &l.input[i]
		if in.Op != mir.Label {
			continue
		}
		index := uint32(len(l.blocks))
		l.blockAt[in.Label()] = index
		l.blocks = append(l.blocks, block{})
		b := &l.blocks[index]
		b.start = uint32(i)
		b.frequency = in.Frequency()
		b.branchTo, b.jumpTo = none, none
		b.forward = index
		b.nextAlias = none
		b.next, b.previous = none, none
		b.otherEnd = index
	}
}

// findExits takes the jump and the branch off the end of each block.
func (l *Layout) findExits() {
	nextStart := uint32(len(l.input))
	for i := len(l.blocks) - 1; i >= 0; i-- {
		b := &l.blocks[i]
		b.end = nextStart
		nextStart = b.start
		jump := &l.input[b.end-1]
		if jump.Op != mir.Jump {
			continue
		}
		b.jumpTo = l.blockAt[jump.Label()]
		b.end--
		if branch := &l.input[b.end-1]; l.traits[branch.Op]&mir.Branches != 0 {
			b.branchTo = l.blockAt[branch.Label()]
			b.end--
		}
	}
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

// edgeFrequencies is how often a block leaves by its branch, and by its jump.
func (l *Layout) edgeFrequencies(b *block) (branch, jump float32) {
	if b.branchTo != none {
		branch = b.frequency * l.input[b.end].Odds().Probability()
	}
	return branch, b.frequency - branch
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

// placeChains lists the chains in the order of their first blocks that are not cold, and then the rest.
func (l *Layout) placeChains() {
	l.order = l.order[:0]
	for _, minFrequency := range [...]float32{coldFrequency, 0} {
		for i := range uint32(len(l.blocks)) {
			if l.blocks[i].isPlaced || l.blocks[i].frequency < minFrequency {
				continue
			}
			head := i
			for l.blocks[head].previous != none {
				head = l.blocks[head].previous
			}
			for b := head; b != none; b = l.blocks[b].next {
				l.placeBlock(b)
			}
		}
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
