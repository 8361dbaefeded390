// Spill weights and block layout need to know how often each block runs, as a rule without a profile.
//
// First each edge gets a probability, from the branch's own odds or from heuristics: paths to a trap and
// exceptions are rare, and loops tend to continue. Then a frequency of one flows from the entry along the
// forward edges, in rank order. That gives a loop's blocks the frequencies of its first iteration. If a
// share p of the header's frequency comes back to it, the loop runs 1/(1-p) times, so all its blocks
// are scaled by that before anything flows out of it.

package flow

import "example.com/sz/translator/internal/mir"

const (
	// These are the weights of an edge that leaves a loop, and of one to a trap or a landing pad. Any other has 1.
	loopExitWeight = 1.0 / 16
	rareWeight     = 1.0 / (1 << 14)

	maxIterations = 64
	// Loops nested deeper than maxScaledDepth count as running once, which keeps the time linear.
	maxScaledDepth = 6
	// MinFrequency is that of the coldest block.
	MinFrequency = 1.0 / (1 << 20)
)

func (g *Graph) estimateFrequencies(f *mir.Func, traits []mir.Traits) {
	for _, b := range g.postorder {
		g.estimateProbabilities(b, f, traits)
	}
	for rank, b := range g.ranked {
		block := &g.Blocks[b]
		block.Frequency = max(g.inflow(b, forwardEdges), MinFrequency)
		if b == 0 {
			block.Frequency = 1
		}
		for loop := block.Loop; loop != NoLoop && g.endsLoop(loop, uint32(rank)); loop = g.nodes[loop].outer {
			g.scaleLoop(loop)
		}
	}
	for e := range g.Edges {
		edge := &g.Edges[e]
		edge.Frequency = edge.probability * g.Blocks[edge.From].Frequency
	}
}

// endsLoop reports whether a rank is the last in the loop that header heads.
func (g *Graph) endsLoop(header, rank uint32) bool {
	return g.nodes[header].rank+g.nodes[header].size == rank+1
}

type direction bool

const (
	forwardEdges direction = false
	backEdges    direction = true
)

// inflow sums the frequencies of the edges of one direction into b.
func (g *Graph) inflow(b uint32, wanted direction) (sum float32) {
	for _, e := range g.InEdges(b) {
		edge := &g.Edges[e]
		isBackEdge := g.nodes[edge.From].rank >= g.nodes[b].rank
		if direction(isBackEdge) == wanted {
			sum += edge.probability * g.Blocks[edge.From].Frequency
		}
	}
	return sum
}

func (g *Graph) scaleLoop(header uint32) {
	if g.nodes[header].depth > maxScaledDepth {
		return
	}
	repeats := g.inflow(header, backEdges) / g.Blocks[header].Frequency
	iterations := 1 / max(1-repeats, 1.0/maxIterations)
	for _, b := range g.LoopBlocks(header) {
		g.Blocks[b].Frequency *= iterations
	}
}

// estimateProbabilities sets those of the edges out of b, and finds whether b always traps.
func (g *Graph) estimateProbabilities(b uint32, f *mir.Func, traits []mir.Traits) {
	block := &g.Blocks[b]
	n := &g.nodes[b]
	edges := g.OutEdges(b)
	switch len(edges) {
	case 0:
		n.alwaysTraps = traits[f.Insts[block.End-1].Op]&mir.Traps != 0
		return
	case 1:
		edges[0].probability = 1
		n.alwaysTraps = g.nodes[edges[0].To].alwaysTraps
		return
	}
	terminator := &f.Insts[block.Terminator]
	if traits[terminator.Op]&mir.Unwinds != 0 {
		edges[0].probability, edges[1].probability = rareWeight, 1
		n.alwaysTraps = g.nodes[edges[1].To].alwaysTraps
		return
	}
	if traits[terminator.Op]&mir.Branches != 0 {
		g.estimateBranch(b, &edges[0], &edges[1], terminator.Odds())
		return
	}
	alwaysTraps := true
	var total float32
	for _, edge := range edges {
		alwaysTraps = alwaysTraps && g.nodes[edge.To].alwaysTraps
		total += g.weight(block, edge.To)
	}
	for i := range edges {
		edges[i].probability = g.weight(block, edges[i].To) / total
	}
	n.alwaysTraps = alwaysTraps
}

// estimateBranch is estimateProbabilities for a conditional branch.
func (g *Graph) estimateBranch(b uint32, taken, other *Edge, odds mir.Odds) {
	g.nodes[b].alwaysTraps = g.nodes[taken.To].alwaysTraps && g.nodes[other.To].alwaysTraps
	block := &g.Blocks[b]
	x, y := g.weight(block, taken.To), g.weight(block, other.To)
	// The branch's own odds count if they come from the source, or if the heuristics see no difference.
	if odds&mir.Explicit != 0 || x == y {
		taken.probability = odds.Probability()
		other.probability = 1 - taken.probability
	} else {
		taken.probability, other.probability = x/(x+y), y/(x+y)
	}
}

// weight is how likely an edge is by the heuristics, relative to the others out of its block.
func (g *Graph) weight(from *Block, to uint32) float32 {
	switch {
	case g.nodes[to].alwaysTraps:
		return rareWeight
	case from.Loop != NoLoop && !g.Contains(from.Loop, to):
		return loopExitWeight
	}
	return 1
}
