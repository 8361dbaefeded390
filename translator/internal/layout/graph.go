package layout

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A graph is the blocks of allocated code, as regalloc.Global leaves it.
type graph struct {
	traits []mir.Traits
	f      *mir.Func
	input  []mir.Inst
	blocks []block
	// blockAt is indexed by label.
	blockAt []uint32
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

func (g *graph) read(f *mir.Func, input []mir.Inst, machine *mir.Machine) {
	g.f = f
	g.traits = machine.Traits
	g.input = input
	g.findBlocks()
	g.findExits()
}

func (g *graph) findBlocks() {
	g.blocks = g.blocks[:0]
	g.blockAt = arena.Remake(g.blockAt, int(g.f.NumLabels))
	for i := range g.input {
		in := &g.input[i]
		if in.Op != mir.Label {
			continue
		}
		index := uint32(len(g.blocks))
		g.blockAt[in.Label()] = index
		g.blocks = append(g.blocks, block{})
		b := &g.blocks[index]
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
func (g *graph) findExits() {
	nextStart := uint32(len(g.input))
	for i := len(g.blocks) - 1; i >= 0; i-- {
		b := &g.blocks[i]
		b.end = nextStart
		nextStart = b.start
		jump := &g.input[b.end-1]
		if jump.Op != mir.Jump {
			continue
		}
		b.jumpTo = g.blockAt[jump.Label()]
		b.end--
		if branch := &g.input[b.end-1]; g.traits[branch.Op]&mir.Branches != 0 {
			b.branchTo = g.blockAt[branch.Label()]
			b.end--
		}
	}
}

// edgeFrequencies is how often a block leaves by its branch, and by its jump.
func (g *graph) edgeFrequencies(b *block) (branch, jump float32) {
	if b.branchTo != none {
		branch = b.frequency * g.input[b.end].Odds().Probability()
	}
	return branch, b.frequency - branch
}

func (g *graph) labelOf(b *block) mir.LabelID { return g.input[b.start].Label() }

func (g *graph) bodyOf(b *block) []mir.Inst { return g.input[b.start+1 : b.end] }

// wholeOf is a block with its Label, its branch and its jump.
func (g *graph) wholeOf(i uint32) []mir.Inst {
	if int(i+1) == len(g.blocks) {
		return g.input[g.blocks[i].start:]
	}
	return g.input[g.blocks[i].start:g.blocks[i+1].start]
}
