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
	// lastSource is indexed by block: the last block, plus one, whose BranchTargets named it.
	lastSource []uint32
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
	lists := []*[]uint32{&g.BlockAt, &g.inEdges, &g.lastSource, &g.preorder, &g.postorder, &g.stack, &g.ranked}
	for _, list := range lists {
		*list = make([]uint32, 0, blocks)
	}
}

// Run analyses f, and removes its Nops.
func (g *Graph) Run(f *mir.Func, machine *mir.Machine) {
	g.findBlocks(f, machine.Traits)
	g.findOutEdges(f, machine.Traits)
	g.findInEdges()
	g.findLoops()
	g.estimateFrequencies(f, machine.Traits)
}

func (g *Graph) findBlocks(f *mir.Func, traits []mir.Traits) {
	const noTerminator = ^uint32(0)
	g.Blocks = g.Blocks[:0]
	g.BlockAt = arena.Remake(g.BlockAt, int(f.NumLabels))
	insts := f.Insts
	// The current block is insts[start:end], among the instructions that have been kept.
	var start, end uint32
	terminator := noTerminator
	fallsThrough := true
	finishBlock := func() {
		g.Blocks = append(g.Blocks, Block{})
		block := &g.Blocks[len(g.Blocks)-1]
		block.Start, block.End = start, end
		block.Terminator = min(terminator, end)
		block.FallsThrough = fallsThrough
		block.Loop = NoLoop
		start = end
		terminator = noTerminator
		fallsThrough = true
	}
	for i := range insts {
		in := &insts[i]
		if in.Op == mir.Nop {
			continue
		}
		const endsBlock = mir.Branches | mir.Unwinds | mir.NoFallthrough
		isInMiddle := fallsThrough && terminator == noTerminator && traits[in.Op]&endsBlock == 0
		if isInMiddle && (in.Op > mir.BranchTargets || in.Op == mir.Copy) {
			insts[end] = *in
			end++
			continue
		}
		isLabel := in.IsLabel()
		switch {
		case isLabel && end > start,
			!fallsThrough && in.Op != mir.BranchTargets,
			terminator != noTerminator && !canFollowTerminator(in, &insts[end-1]):
			finishBlock()
		}
		switch t := traits[in.Op]; {
		case isLabel:
			g.BlockAt[in.Label()] = uint32(len(g.Blocks))
		case t&(mir.Branches|mir.Unwinds) != 0 || in.Op == mir.BranchTargets || in.Op == mir.Edge:
			terminator = min(terminator, end)
		case t&mir.NoFallthrough != 0:
			fallsThrough = false
		}
		insts[end] = *in
		end++
	}
	finishBlock()
	f.Insts = insts[:end]
}

// canFollowTerminator reports whether in belongs to a block that has its terminator, and so far ends in last.
func canFollowTerminator(in, last *mir.Inst) bool {
	return in.Op == mir.Edge && in.ListLen() == 0 && last.Op != mir.Edge
}

func (g *Graph) findOutEdges(f *mir.Func, traits []mir.Traits) {
	g.Edges = g.Edges[:0]
	g.lastSource = arena.Remake(g.lastSource, len(g.Blocks))
	for b := range uint32(len(g.Blocks)) {
		block := &g.Blocks[b]
		block.firstOut = uint32(len(g.Edges))
		if block.Terminator < block.End {
			switch terminator := &f.Insts[block.Terminator]; {
			case traits[terminator.Op]&(mir.Branches|mir.Unwinds) != 0:
				g.addEdge(b, g.BlockAt[terminator.Label()])
			case terminator.Op == mir.BranchTargets:
				g.addTargetEdges(b, f.TargetsOf(terminator), terminator.IsJumpTable())
			}
		}
		switch last := &f.Insts[block.End-1]; {
		case last.Op == mir.Edge:
			g.addEdge(b, g.BlockAt[last.Label()])
		case int(b+1) == len(g.Blocks):
			block.FallsThrough = false
		case block.FallsThrough:
			g.addEdge(b, b+1)
		}
		block.numOut = uint32(len(g.Edges)) - block.firstOut
	}
}

// addTargetEdges adds one edge to each block among the targets, however often it is named.
func (g *Graph) addTargetEdges(from uint32, targets []mir.LabelID, isJumpTable bool) {
	for _, label := range targets {
		to := g.BlockAt[label]
		if g.lastSource[to] == from+1 {
			continue
		}
		g.lastSource[to] = from + 1
		g.addEdge(from, to)
		if !isJumpTable {
			g.Blocks[to].HasFixedLabel = true
		}
	}
}

func (g *Graph) addEdge(from, to uint32) {
	g.Edges = append(g.Edges, Edge{From: from, To: to})
	g.Blocks[to].numIn++
}

// findInEdges is a counting sort of the edges by their targets.
func (g *Graph) findInEdges() {
	total := uint32(0)
	for b := range g.Blocks {
		block := &g.Blocks[b]
		block.firstIn = total
		total += block.numIn
		block.numIn = 0
	}
	g.inEdges = arena.Remake(g.inEdges, len(g.Edges))
	g.predecessors = arena.Remake(g.predecessors, len(g.Edges))
	for e := range g.Edges {
		to := &g.Blocks[g.Edges[e].To]
		g.inEdges[to.firstIn+to.numIn] = uint32(e)
		g.predecessors[to.firstIn+to.numIn] = g.Edges[e].From
		to.numIn++
	}
}
