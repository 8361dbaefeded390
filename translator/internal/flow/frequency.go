package flow

import "example.com/sz/translator/internal/mir"

const (
	// exitChance is the chance that a test ends its loop, and rareChance that it leads to a trap or
	// that a call throws.
	exitChance, rareChance = 1.0 / 16, 1.0 / (1 << 14)
	maxIterations          = 64
	// Loops nested deeper than maxScaledDepth count as running once, which keeps the time linear.
	maxScaledDepth = 6
	// MinFrequency is that of the coldest block.
	MinFrequency = 1.0 / (1 << 20)
)

// estimateFrequencies lets one run flow from the entry. Until a loop is complete its blocks count
// their first iteration; the share that comes back to the header then tells how many there are.
func (g *Graph) estimateFrequencies(f *mir.Func, traits []mir.Traits) {
	for _, b := range g.postorder {
		g.guessChances(b, f, traits)
	}
	for rank, b := range g.ranked {
		block := &g.Blocks[b]
		block.Frequency = max(g.inflow(b, false), MinFrequency)
		if b == 0 {
			block.Frequency = 1
		}
		for loop := block.Loop; loop != NoLoop && g.nodes[loop].rank+g.nodes[loop].size == uint32(rank+1); loop = g.nodes[loop].outer {
			g.scale(loop)
		}
	}
	for e := range g.Edges {
		edge := &g.Edges[e]
		edge.Frequency *= g.Blocks[edge.From].Frequency
	}
}

// inflow sums the edges into b that go forwards, or those that go back.
func (g *Graph) inflow(b uint32, back bool) (sum float32) {
	for _, e := range g.InEdges(b) {
		if edge := &g.Edges[e]; g.nodes[edge.From].rank >= g.nodes[b].rank == back {
			sum += edge.Frequency * g.Blocks[edge.From].Frequency
		}
	}
	return sum
}

func (g *Graph) scale(header uint32) {
	loop := &g.nodes[header]
	if loop.depth > maxScaledDepth {
		return
	}
	iterations := 1 / max(1-g.inflow(header, true)/g.Blocks[header].Frequency, 1.0/maxIterations)
	for _, b := range g.ranked[loop.rank : loop.rank+loop.size] {
		g.Blocks[b].Frequency *= iterations
	}
}

// guessChances leaves in the Frequency of each edge out of b the chance that it is taken.
func (g *Graph) guessChances(b uint32, f *mir.Func, traits []mir.Traits) {
	block, exits := &g.Blocks[b], g.OutEdges(b)
	switch len(exits) {
	case 0:
		g.nodes[b].doomed = traits[f.Insts[block.End-1].Op]&mir.Traps != 0
		return
	case 1:
		exits[0].Frequency, g.nodes[b].doomed = 1, g.nodes[exits[0].To].doomed
		return
	}
	total, doomed := float32(0), true
	for i := range exits {
		to, weight := exits[i].To, float32(1)
		if g.nodes[to].doomed {
			weight = rareChance
		} else if doomed = false; block.Loop != NoLoop && !g.Contains(block.Loop, to) {
			weight = exitChance
		}
		exits[i].Frequency, total = weight, total+weight
	}
	g.nodes[b].doomed = doomed
	switch exit := &f.Insts[block.Terminator]; {
	case traits[exit.Op]&mir.Unwinds != 0:
		exits[0].Frequency, exits[1].Frequency, g.nodes[b].doomed = rareChance, 1, g.nodes[exits[1].To].doomed
	case traits[exit.Op]&mir.Branches != 0 && (exit.Odds()&mir.Explicit != 0 || exits[0].Frequency == exits[1].Frequency):
		chance := exit.Odds().Probability()
		exits[0].Frequency, exits[1].Frequency = chance, 1-chance
	default:
		for i := range exits {
			exits[i].Frequency /= total
		}
	}
}
