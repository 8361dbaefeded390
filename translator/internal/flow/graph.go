// Package flow builds the control flow graph of machine code, finds its loops, and estimates how often
// each block runs. It also hoists loop invariants.
package flow

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A Graph is the control flow graph of one function. It keeps its buffers between functions.
type Graph struct {
	// Blocks is in the order of the code, so the entry is first.
	Blocks []Block
	Edges  []Edge
	// BlockAt gives the block that a label starts.
	BlockAt []uint32
	// inEdges and predecessors have the InEdges and the Predecessors of all blocks.
	inEdges, predecessors []uint32
	// boundaries has the indices of the instructions that start or end blocks.
	boundaries []uint32
	// lastSource is indexed by label: the last block, plus one, whose BranchTargets named it.
	lastSource []uint32
	// fixedLabels is the targets of the jumps that cannot be redirected.
	fixedLabels []mir.LabelID
	// isInTopologicalOrder is set if every edge leads forward, and every block is reachable.
	isInTopologicalOrder bool
	loopFinder
}

// A Block is a basic block: the instructions [Start, End).
type Block struct {
	Start, End uint32
	// Terminator is the instruction that names the successors: a branch, an Edge, a BranchTargets or one that
	// Unwinds. If there is none it is End. Only an Edge without moves can follow it.
	Terminator uint32
	// Frequency is the expected number of runs for each call of the function.
	Frequency float32
	// Loop is the header of the innermost loop around the block, or NoLoop.
	Loop uint32
	// FallsThrough is set if the last of its edges is taken by falling through or by an Edge.
	FallsThrough bool
	// HasFixedLabel is set if a jump to it, such as an indirect one, cannot be redirected to another label.
	HasFixedLabel bool

	// These locate its edges in Graph.Edges and Graph.inEdges.
	firstOut, numOut uint32
	firstIn, numIn   uint32
}

// An Edge leads from one block to another.
type Edge struct {
	From, To  uint32
	Frequency float32
	// probability is that of leaving From by this edge.
	probability float32
}

// NoLoop is the loop of a block that is in none.
const NoLoop = ^uint32(0)

// OutEdges is the edges out of a block: those that its Terminator names, then the one that falls through.
func (g *Graph) OutEdges(b uint32) []Edge {
	block := &g.Blocks[b]
	return g.Edges[block.firstOut : block.firstOut+block.numOut]
}

// InEdges is the indices in Edges of those into a block.
func (g *Graph) InEdges(b uint32) []uint32 {
	block := &g.Blocks[b]
	return g.inEdges[block.firstIn : block.firstIn+block.numIn]
}

// Predecessors is the sources of a block's InEdges.
func (g *Graph) Predecessors(b uint32) []uint32 {
	block := &g.Blocks[b]
	return g.predecessors[block.firstIn : block.firstIn+block.numIn]
}

// Reserve makes room for the code of so many IR values.
func (g *Graph) Reserve(values int) {
	blocks := values / 4
	g.Blocks = make([]Block, 0, blocks)
	g.Edges = make([]Edge, 0, 2*blocks)
	g.nodes = make([]node, 0, blocks)
	g.boundaries = make([]uint32, 0, values*3/2)
	lists := []*[]uint32{&g.BlockAt, &g.inEdges, &g.lastSource, &g.headers, &g.postorder, &g.stack, &g.ranked}
	for _, list := range lists {
		*list = make([]uint32, 0, blocks)
	}
}

// Run analyses f, and removes its Nops.
func (g *Graph) Run(f *mir.Func, machine *mir.Machine) {
	g.dropNops(f, machine.Traits)
	g.findBlocks(f, machine.Traits)
	g.findTargets()
	g.findInEdges()
	g.findLoops()
	g.estimateFrequencies(f, machine.Traits)
}

// dropNops also lists g.boundaries. It has no branch that depends on the instructions, which would be mispredicted.
func (g *Graph) dropNops(f *mir.Func, traits []mir.Traits) {
	const isBoundary = mir.Delimits | mir.Branches | mir.Unwinds | mir.NoFallthrough
	insts := f.Insts
	boundaries := arena.Resize(g.boundaries, len(insts))
	kept, listed := 0, 0
	for i := range insts {
		op := insts[i].Op
		insts[kept] = insts[i]
		boundaries[listed] = uint32(kept)
		if traits[op]&isBoundary != 0 {
			listed++
		}
		if op != mir.Nop {
			kept++
		}
	}
	f.Insts = insts[:kept]
	g.boundaries = boundaries[:listed]
}

// findBlocks also adds their edges. Each names its target by a label, or as nextBlock, until findTargets.
func (g *Graph) findBlocks(f *mir.Func, traits []mir.Traits) {
	g.Blocks = g.Blocks[:0]
	g.Edges = g.Edges[:0]
	g.fixedLabels = g.fixedLabels[:0]
	g.BlockAt = arena.Remake(g.BlockAt, int(f.NumLabels)+1)
	g.lastSource = arena.Remake(g.lastSource, int(f.NumLabels))
	insts := f.Insts
	start := uint32(0)
	for _, i := range g.boundaries {
		switch in := &insts[i]; {
		case i < start:
			// It has joined the block of the instruction before it.
		case !in.IsLabel():
			start = g.endBlockAt(f, start, i, traits[in.Op])
		default:
			if i > start {
				g.addFallthrough(g.addBlock(start, i), g.nextBlock())
				start = i
			}
			g.BlockAt[in.Label()] = uint32(len(g.Blocks))
		}
	}
	if int(start) < len(insts) {
		g.addBlock(start, uint32(len(insts)))
	}
}

// nextBlock stands for the label of the block after an edge's source.
func (g *Graph) nextBlock() mir.LabelID { return mir.LabelID(len(g.BlockAt) - 1) }

// endBlockAt adds the block that control may leave at instruction i, and returns its end.
func (g *Graph) endBlockAt(f *mir.Func, start, i uint32, traits mir.Traits) (end uint32) {
	block := g.addBlock(start, i+1)
	in := &f.Insts[i]
	switch {
	case in.Op == mir.Edge:
		block.Terminator = i
		g.addFallthrough(block, in.Label())
		return block.End
	case traits&(mir.Branches|mir.Unwinds) != 0:
		block.Terminator = i
		g.addEdge(block, in.Label())
	case in.Op == mir.BranchTargets:
		block.Terminator = i
		g.addTargetEdges(block, f.TargetsOf(in), in.IsJumpTable())
	default:
		if rest := f.Insts[block.End:]; len(rest) > 0 && rest[0].Op == mir.BranchTargets {
			block.End++
			g.addTargetEdges(block, f.TargetsOf(&rest[0]), rest[0].IsJumpTable())
		}
		return block.End
	}
	switch rest := f.Insts[block.End:]; {
	case len(rest) == 0:
	case rest[0].Op == mir.Edge && rest[0].ListLen() == 0:
		block.End++
		g.addFallthrough(block, rest[0].Label())
	default:
		g.addFallthrough(block, g.nextBlock())
	}
	return block.End
}

// addBlock adds one that has no terminator and no edges so far.
func (g *Graph) addBlock(start, end uint32) *Block {
	g.Blocks = append(g.Blocks, Block{})
	block := &g.Blocks[len(g.Blocks)-1]
	block.Start, block.End = start, end
	block.Terminator = end
	block.Loop = NoLoop
	block.firstOut = uint32(len(g.Edges))
	return block
}

// addEdge adds one out of the latest block.
func (g *Graph) addEdge(latest *Block, to mir.LabelID) {
	g.Edges = append(g.Edges, Edge{From: uint32(len(g.Blocks) - 1), To: uint32(to)})
	latest.numOut++
}

// addFallthrough adds the last edge of the latest block.
func (g *Graph) addFallthrough(latest *Block, to mir.LabelID) {
	latest.FallsThrough = true
	g.addEdge(latest, to)
}

// addTargetEdges adds one edge to each of the targets, however often it is named.
func (g *Graph) addTargetEdges(latest *Block, targets []mir.LabelID, isJumpTable bool) {
	for _, label := range targets {
		if g.lastSource[label] == uint32(len(g.Blocks)) {
			continue
		}
		g.lastSource[label] = uint32(len(g.Blocks))
		g.addEdge(latest, label)
		if !isJumpTable {
			g.fixedLabels = append(g.fixedLabels, label)
		}
	}
}

// findTargets replaces the labels in the edges by blocks, and counts the edges into each.
func (g *Graph) findTargets() {
	blocks, blockAt := g.Blocks, g.BlockAt
	shortest := 1
	for e := range g.Edges {
		edge := &g.Edges[e]
		blockAt[len(blockAt)-1] = edge.From + 1 // that of nextBlock
		edge.To = blockAt[edge.To]
		blocks[edge.To].numIn++
		shortest = min(shortest, int(edge.To)-int(edge.From))
	}
	g.isInTopologicalOrder = shortest > 0
	for _, label := range g.fixedLabels {
		blocks[blockAt[label]].HasFixedLabel = true
	}
}

// findInEdges is a counting sort of the edges by their targets.
func (g *Graph) findInEdges() {
	total := uint32(0)
	for b := range g.Blocks {
		block := &g.Blocks[b]
		block.firstIn = total
		total += block.numIn
		if block.numIn == 0 && b > 0 {
			g.isInTopologicalOrder = false
		}
		block.numIn = 0
	}
	blocks := g.Blocks
	inEdges := arena.Resize(g.inEdges, len(g.Edges))
	predecessors := arena.Resize(g.predecessors, len(g.Edges))
	for e, edge := range g.Edges {
		to := &blocks[edge.To]
		at := to.firstIn + to.numIn
		to.numIn++
		inEdges[at], predecessors[at] = uint32(e), edge.From
	}
	g.inEdges, g.predecessors = inEdges, predecessors
}
