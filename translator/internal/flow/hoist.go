package flow

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A Hoister moves out of loops what each iteration would compute alike. An optimiser has done that
// for whole instructions of the source, which leaves pieces of them: above all the row's part of an
// address in a matrix. It keeps its buffers between functions.
type Hoister struct {
	graph *Graph
	insts []mir.Inst
	// definedIn and definedAt are by register: its block, and one more than its instruction.
	definedIn, definedAt []uint32
	// entrance is by loop header: one more than the block that leads into it, if it may take instructions.
	entrance []uint32
	// first and last are by block: the ends of its list in moved, plus one.
	first, last []uint32
	moved       []movedInst
}

type movedInst struct {
	mir.Inst
	next uint32
}

// maxHoistingBlocks keeps to the small loops, where registers are left for what is hoisted.
const maxHoistingBlocks = 24

// severalPlaces is the definedAt of a register that may be set both within a loop and on the way out of it.
const severalPlaces = ^uint32(0)

// Run brings the graph up to date if it moves anything.
func (h *Hoister) Run(f *mir.Func, g *Graph, machine *mir.Machine) {
	h.graph, h.insts, h.moved = g, f.Insts, h.moved[:0]
	if !h.findEntrances(machine.Traits) {
		return
	}
	h.findDefinitions(f)
	h.first, h.last = arena.Remake(h.first, len(g.Blocks)), arena.Remake(h.last, len(g.Blocks))
	for _, b := range g.ranked {
		block := &g.Blocks[b]
		if block.Loop == NoLoop || h.entrance[block.Loop] == 0 || block.Frequency < 2*g.Blocks[h.entrance[block.Loop]-1].Frequency {
			continue
		}
		for i := block.Start; i < block.Terminator; i++ {
			if in := &h.insts[i]; machine.IsWorthHoisting(in) && h.isInvariant(in, block.Loop) {
				h.hoist(in, block.Loop)
			}
		}
	}
	if len(h.moved) > 0 {
		h.rewrite(f)
	}
}

// findEntrances looks for small loops without calls that have one way in, from a block that leads
// nowhere else and comes earlier in the code.
func (h *Hoister) findEntrances(traits []mir.Traits) (found bool) {
	g := h.graph
	h.entrance = arena.Remake(h.entrance, len(g.Blocks))
	for header := range uint32(len(g.Blocks)) {
		if g.Blocks[header].Loop != header || g.LoopSize(header) > maxHoistingBlocks {
			continue
		}
		loop := &g.nodes[header]
		entrance, entrances, calls, lowest := uint32(0), 0, 0, header
		for _, b := range g.ranked[loop.rank : loop.rank+loop.size] {
			for _, e := range g.InEdges(b) {
				if from := g.Edges[e].From; !g.Contains(header, from) {
					entrance, entrances = from, entrances+1
				}
			}
			for i := g.Blocks[b].Start; i < g.Blocks[b].End; i++ {
				if traits[h.insts[i].Op]&mir.Calls != 0 {
					calls++
				}
			}
			lowest = min(lowest, b)
		}
		if block := &g.Blocks[entrance]; entrances == 1 && calls == 0 && entrance < lowest && len(g.OutEdges(entrance)) == 1 && block.FallsThrough &&
			(block.Terminator == block.End || h.insts[block.Terminator].Op == mir.Edge) {
			h.entrance[header], found = entrance+1, true
		}
	}
	return found
}

func (h *Hoister) findDefinitions(f *mir.Func) {
	h.definedIn, h.definedAt = arena.Remake(h.definedIn, len(f.Classes)), arena.Remake(h.definedAt, len(f.Classes))
	for b, block := range h.graph.Blocks {
		for i := block.Start; i < block.End; i++ {
			in := &h.insts[i]
			h.definedIn[in.Def], h.definedAt[in.Def] = uint32(b), i+1
			if in.Op == mir.Edge {
				for _, move := range f.MovesOf(in) {
					h.definedIn[move.To] = h.graph.BlockAt[in.Label()]
					if in.CarriesResults() {
						h.definedAt[move.To] = severalPlaces
					}
				}
			}
		}
	}
}

func (h *Hoister) isInvariant(in *mir.Inst, loop uint32) bool {
	for _, v := range &in.Use {
		if v != 0 && (!v.IsVirtual() || h.definedAt[v] == severalPlaces ||
			h.graph.Contains(loop, h.definedIn[v]) && (h.definedAt[v] == 0 || !h.insts[h.definedAt[v]-1].Rematerializable)) {
			return false
		}
	}
	return true
}

// hoist moves an instruction, after any constants of the loop that it uses.
func (h *Hoister) hoist(in *mir.Inst, loop uint32) {
	for _, v := range &in.Use {
		if v != 0 && h.graph.Contains(loop, h.definedIn[v]) {
			h.hoist(&h.insts[h.definedAt[v]-1], loop)
		}
	}
	to := h.entrance[loop] - 1
	h.moved = append(h.moved, movedInst{Inst: *in})
	if index := uint32(len(h.moved)); h.last[to] == 0 {
		h.first[to], h.last[to] = index, index
	} else {
		h.moved[h.last[to]-1].next, h.last[to] = index, index
	}
	h.definedIn[in.Def], h.definedAt[in.Def], *in = to, 0, mir.Inst{}
}

func (h *Hoister) rewrite(f *mir.Func) {
	f.Rewrite()
	for b := range h.graph.Blocks {
		block, start := &h.graph.Blocks[b], len(f.Insts)
		for i := block.Start; i < block.Terminator; i++ {
			if h.insts[i].Op != mir.Nop {
				f.Insts = append(f.Insts, h.insts[i])
			}
		}
		for i := h.first[b]; i != 0; i = h.moved[i-1].next {
			f.Insts = append(f.Insts, h.moved[i-1].Inst)
		}
		// No block may be left without a position.
		if len(f.Insts) == start && block.Terminator == block.End {
			f.Add(mir.LocalLabel, 0).SetLabel(f.NewLabel())
		}
		exit := len(f.Insts)
		f.Insts = append(f.Insts, h.insts[block.Terminator:block.End]...)
		block.Start, block.Terminator, block.End = uint32(start), uint32(exit), uint32(len(f.Insts))
	}
}
