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
	// starts has the index of each Label, and then the length of the input.
	starts []uint32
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

// Reserve makes room for the code of so many IR values.
func (g *graph) Reserve(values int) {
	g.blocks = make([]block, 0, values/3)
	g.starts = make([]uint32, 0, values*3/2)
}

func (g *graph) read(f *mir.Func, input []mir.Inst, machine *mir.Machine) {
	g.f = f
	g.traits = machine.Traits
	g.input = input
	g.findLabels()
	g.findBlocks()
}

// findLabels has no branch that depends on the instructions, which would be mispredicted.
func (g *graph) findLabels() {
	input := g.input
	starts := arena.Resize(g.starts, len(input)+1)
	n := 0
	for i := range input {
		starts[n] = uint32(i)
		if input[i].Op == mir.Label {
			n++
		}
	}
	starts[n] = uint32(len(input))
	g.starts = starts[:n+1]
	g.blockAt = arena.Remake(g.blockAt, int(g.f.NumLabels))
	for b, start := range starts[:n] {
		g.blockAt[input[start].Label()] = uint32(b)
	}
}

// findBlocks takes the jump and the branch off the end of each.
func (g *graph) findBlocks() {
	input, blockAt := g.input, g.blockAt
	blocks := arena.Resize(g.blocks, len(g.starts)-1)
	g.blocks = blocks
	for i := range blocks {
		b := &blocks[i]
		b.start, b.end = g.starts[i], g.starts[i+1]
		b.frequency = input[b.start].Frequency()
		b.branchTo, b.jumpTo = none, none
		b.forward = uint32(i)
		b.nextAlias = none
		b.next, b.previous = none, none
		b.otherEnd = uint32(i)
		b.backFrequency = 0
		b.isPlaced = false
		jump := &input[b.end-1]
		if jump.Op != mir.Jump {
			continue
		}
		b.jumpTo = blockAt[jump.Label()]
		b.end--
		if branch := &input[b.end-1]; g.traits[branch.Op]&mir.Branches != 0 {
			b.branchTo = blockAt[branch.Label()]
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
func (g *graph) wholeOf(i uint32) []mir.Inst { return g.input[g.starts[i]:g.starts[i+1]] }
