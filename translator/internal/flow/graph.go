// Package flow finds the blocks and loops of machine code, and estimates how often each block runs.
package flow

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A Graph is the control flow of one function. It keeps its buffers between functions.
type Graph struct {
	// Blocks is in the order of the code, so the entry is first.
	Blocks []Block
	Edges  []Edge
	// BlockAt gives the block that a label starts.
	BlockAt []uint32
	entries []uint32
	loopFinder
}

// A Block is the instructions from Start to End.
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
	// HasFixedLabel is set if an edge leads here whose label cannot be changed.
	HasFixedLabel bool

	firstExit, exits, firstEntry, entries uint32
}

// An Edge leads from one block to another.
type Edge struct {
	From, To  uint32
	Frequency float32
}

// NoLoop is the loop of a block that is in none.
const NoLoop = ^uint32(0)

// OutEdges is the edges out of a block: those that its Terminator names, then the one by which it goes on.
func (g *Graph) OutEdges(b uint32) []Edge {
	block := &g.Blocks[b]
	return g.Edges[block.firstExit : block.firstExit+block.exits]
}

// InEdges is the indices in Edges of those into a block.
func (g *Graph) InEdges(b uint32) []uint32 {
	block := &g.Blocks[b]
	return g.entries[block.firstEntry : block.firstEntry+block.entries]
}

// Reserve makes room for the code of so many values of the IR.
func (g *Graph) Reserve(values int) {
	g.Blocks, g.Edges, g.nodes = make([]Block, 0, values/2), make([]Edge, 0, values), make([]node, 0, values/2)
	for _, list := range []*[]uint32{&g.BlockAt, &g.entries, &g.preorder, &g.postorder, &g.stack, &g.ranked} {
		*list = make([]uint32, 0, values/2)
	}
}

// Run analyses f, and closes up the gaps that Nops leave in it.
func (g *Graph) Run(f *mir.Func, machine *mir.Machine) {
	g.findBlocks(f, machine.Traits)
	g.findEdges(f, machine.Traits)
	g.findLoops()
	g.estimateFrequencies(f, machine.Traits)
}

func (g *Graph) findBlocks(f *mir.Func, traits []mir.Traits) {
	g.Blocks, g.BlockAt = g.Blocks[:0], arena.Remake(g.BlockAt, int(f.NumLabels))
	const open = ^uint32(0)
	insts, n, start, exit, ended := f.Insts, uint32(0), uint32(0), open, false
	finish := func() {
		g.Blocks = append(g.Blocks, Block{Start: start, End: n, Terminator: min(exit, n), FallsThrough: !ended, Loop: NoLoop})
		start, exit, ended = n, open, false
	}
	for i := range insts {
		in := &insts[i]
		if in.Op == mir.Nop {
			continue
		}
		isLabel := in.IsLabel()
		if isLabel && n > start || ended && in.Op != mir.BranchTargets ||
			exit != open && (in.Op != mir.Edge || in.ListLen() != 0 || insts[n-1].Op == mir.Edge) {
			finish()
		}
		switch t := traits[in.Op]; {
		case isLabel:
			g.BlockAt[in.Label()] = uint32(len(g.Blocks))
		case t&(mir.Branches|mir.Unwinds) != 0 || in.Op == mir.BranchTargets || in.Op == mir.Edge:
			exit = min(exit, n)
		case t&mir.NoFallthrough != 0:
			ended = true
		}
		if n != uint32(i) {
			insts[n] = *in
		}
		n++
	}
	finish()
	f.Insts = insts[:n]
}

func (g *Graph) findEdges(f *mir.Func, traits []mir.Traits) {
	g.Edges = g.Edges[:0]
	// lastSource keeps a table's repeated labels from making repeated edges.
	lastSource := arena.Remake(g.stack, len(g.Blocks))
	g.stack = lastSource
	for b := range uint32(len(g.Blocks)) {
		block := &g.Blocks[b]
		block.firstExit = uint32(len(g.Edges))
		if block.Terminator < block.End {
			switch exit := &f.Insts[block.Terminator]; {
			case traits[exit.Op]&(mir.Branches|mir.Unwinds) != 0:
				g.addEdge(b, g.BlockAt[exit.Label()])
			case exit.Op == mir.BranchTargets:
				for _, label := range f.TargetsOf(exit) {
					if to := g.BlockAt[label]; lastSource[to] != b+1 {
						lastSource[to] = b + 1
						g.addEdge(b, to)
						g.Blocks[to].HasFixedLabel = g.Blocks[to].HasFixedLabel || !exit.IsJumpTable()
					}
				}
			}
		}
		if last := &f.Insts[block.End-1]; last.Op == mir.Edge {
			g.addEdge(b, g.BlockAt[last.Label()])
		} else if block.FallsThrough = block.FallsThrough && int(b+1) < len(g.Blocks); block.FallsThrough {
			g.addEdge(b, b+1)
		}
		block.exits = uint32(len(g.Edges)) - block.firstExit
	}
	total := uint32(0)
	for b := range g.Blocks {
		block := &g.Blocks[b]
		block.firstEntry, total, block.entries = total, total+block.entries, 0
	}
	g.entries = arena.Remake(g.entries, len(g.Edges))
	for e, edge := range g.Edges {
		to := &g.Blocks[edge.To]
		g.entries[to.firstEntry+to.entries] = uint32(e)
		to.entries++
	}
}

func (g *Graph) addEdge(from, to uint32) {
	g.Edges = append(g.Edges, Edge{From: from, To: to})
	g.Blocks[to].entries++
}
