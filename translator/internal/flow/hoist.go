// The IR has been through loop-invariant code motion, but instruction selection exposes new invariants.
// Above all, the address of a[i][j] in a loop over j is one getelementptr, of which a + i*rowSize is invariant.
//
// So this pass repeats that optimization on machine code, where it is simple and safe. It takes only small
// loops without calls, which have registers to spare, and only those with a preheader. It visits the
// blocks in reverse postorder, so definitions come before their uses, and a chain of invariants moves in
// one pass.

package flow

import (
	"math"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A Hoister moves loop-invariant instructions to preheaders. It keeps its buffers between functions.
type Hoister struct {
	graph *Graph
	insts []mir.Inst
	// defs is indexed by register. One that is set in no loop to hoist from may count as set at the entry.
	defs []definition
	// preheaders is indexed by loop header: the loop's preheader plus one, or zero if nothing may be hoisted.
	preheaders []uint32
	// first and last are indexed by block: the ends of the list of what was hoisted to it. They and
	// hoistedInst.next are indices in hoisted plus one, or zero.
	first, last []uint32
	hoisted     []hoistedInst
}

// A definition is where a register is set.
type definition struct {
	block uint32
	// inst is the instruction's index plus one, noInst or severalEdges.
	inst uint32
}

const (
	// noInst is for a phi, or a result that has been hoisted.
	noInst = 0
	// severalEdges is for a result that edges carry. It may be set both within a loop and on the way out of it.
	severalEdges = math.MaxUint32
)

type hoistedInst struct {
	mir.Inst
	next uint32
}

// maxHoistingBlocks is the size of the largest loop that anything is hoisted from.
const maxHoistingBlocks = 24

// Run hoists what it can in f, and keeps g up to date.
func (h *Hoister) Run(f *mir.Func, g *Graph, machine *mir.Machine) {
	h.graph = g
	h.insts = f.Insts
	h.hoisted = h.hoisted[:0]
	if len(g.headers) == 0 || h.findPreheaders(f, machine.Traits) == 0 {
		return
	}
	h.first = arena.Remake(h.first, len(g.Blocks))
	h.last = arena.Remake(h.last, len(g.Blocks))
	for _, b := range g.ranked {
		block := &g.Blocks[b]
		if block.Loop == NoLoop || h.preheaders[block.Loop] == 0 {
			continue
		}
		if preheader := &g.Blocks[h.preheaders[block.Loop]-1]; block.Frequency < 2*preheader.Frequency {
			continue
		}
		for i := block.Start; i < block.Terminator; i++ {
			if in := &h.insts[i]; machine.IsWorthHoisting(in) && h.isInvariant(in, block.Loop) {
				h.hoist(in, block.Loop)
			}
		}
	}
	if len(h.hoisted) > 0 {
		h.rewrite(f)
	}
}

// findPreheaders fills h.preheaders and h.defs, and returns the number of loops to hoist from.
func (h *Hoister) findPreheaders(f *mir.Func, traits []mir.Traits) (loops int) {
	g := h.graph
	h.preheaders = arena.Remake(h.preheaders, len(g.Blocks))
	for _, header := range g.headers {
		if g.LoopSize(header) > maxHoistingBlocks {
			continue
		}
		preheader, ok := h.preheaderOf(header)
		if !ok || h.hasCall(header, traits) {
			continue
		}
		if loops == 0 {
			h.defs = arena.Remake(h.defs, len(f.Classes))
		}
		loops++
		h.preheaders[header] = preheader + 1
		h.findDefinitions(f, preheader, g.Blocks[preheader].Terminator)
		for _, b := range g.LoopBlocks(header) {
			h.findDefinitions(f, b, g.Blocks[b].Start)
		}
	}
	return loops
}

// preheaderOf finds the source of the only edge into a loop. It must lead nowhere else, and come before
// all of the loop in the code, since a definition has to precede its uses there.
func (h *Hoister) preheaderOf(header uint32) (preheader uint32, ok bool) {
	g := h.graph
	entries := 0
	lowest := header
	for _, b := range g.LoopBlocks(header) {
		for _, e := range g.InEdges(b) {
			if from := g.Edges[e].From; !g.Contains(header, from) {
				preheader = from
				entries++
			}
		}
		lowest = min(lowest, b)
	}
	if entries != 1 || preheader >= lowest {
		return 0, false
	}
	block := &g.Blocks[preheader]
	branches := block.Terminator < block.End && h.insts[block.Terminator].Op != mir.Edge
	return preheader, len(g.OutEdges(preheader)) == 1 && block.FallsThrough && !branches
}

func (h *Hoister) hasCall(header uint32, traits []mir.Traits) bool {
	for _, b := range h.graph.LoopBlocks(header) {
		block := &h.graph.Blocks[b]
		for i := block.Start; i < block.End; i++ {
			if traits[h.insts[i].Op]&mir.Calls != 0 {
				return true
			}
		}
	}
	return false
}

// findDefinitions notes those in block b, from an instruction on.
func (h *Hoister) findDefinitions(f *mir.Func, b, from uint32) {
	block := &h.graph.Blocks[b]
	for i := from; i < block.End; i++ {
		h.defs[h.insts[i].Def] = definition{block: b, inst: i + 1}
	}
	last := &h.insts[block.End-1]
	if last.Op != mir.Edge {
		return
	}
	for _, move := range f.MovesOf(last) {
		h.defs[move.To].block = h.graph.BlockAt[last.Label()]
		if last.CarriesResults() {
			h.defs[move.To].inst = severalEdges
		}
	}
}

// isInvariant reports whether each operand is defined outside a loop, or is a constant that can move out too.
func (h *Hoister) isInvariant(in *mir.Inst, loop uint32) bool {
	for _, v := range &in.Use {
		if v == 0 {
			continue
		}
		def := h.defs[v]
		if !v.IsVirtual() || def.inst == severalEdges {
			return false
		}
		if h.graph.Contains(loop, def.block) && (def.inst == noInst || !h.insts[def.inst-1].Rematerializable) {
			return false
		}
	}
	return true
}

// hoist moves an instruction to the preheader, after any constants of the loop that it uses.
func (h *Hoister) hoist(in *mir.Inst, loop uint32) {
	for _, v := range &in.Use {
		if def := h.defs[v]; v != 0 && h.graph.Contains(loop, def.block) {
			h.hoist(&h.insts[def.inst-1], loop)
		}
	}
	preheader := h.preheaders[loop] - 1
	// With its line, it would draw a breakpoint out of the loop.
	in.Position = 0
	h.hoisted = append(h.hoisted, hoistedInst{Inst: *in})
	added := uint32(len(h.hoisted))
	if last := h.last[preheader]; last == 0 {
		h.first[preheader] = added
	} else {
		h.hoisted[last-1].next = added
	}
	h.last[preheader] = added
	h.defs[in.Def] = definition{block: preheader, inst: noInst}
	*in = mir.Inst{Op: mir.Nop}
}

// rewrite puts the hoisted instructions before the terminators of their preheaders, and drops the Nops.
func (h *Hoister) rewrite(f *mir.Func) {
	f.Rewrite()
	for b := range h.graph.Blocks {
		block := &h.graph.Blocks[b]
		start := len(f.Insts)
		for i := block.Start; i < block.Terminator; i++ {
			if h.insts[i].Op != mir.Nop {
				f.Insts = append(f.Insts, h.insts[i])
			}
		}
		for i := h.first[b]; i != 0; i = h.hoisted[i-1].next {
			f.Insts = append(f.Insts, h.hoisted[i-1].Inst)
		}
		// The allocator needs at least one instruction in each block.
		if len(f.Insts) == start && block.Terminator == block.End {
			f.Add(mir.LocalLabel, 0).SetLabel(f.NewLabel())
		}
		terminator := len(f.Insts)
		f.Insts = append(f.Insts, h.insts[block.Terminator:block.End]...)
		block.Start = uint32(start)
		block.Terminator = uint32(terminator)
		block.End = uint32(len(f.Insts))
	}
}
