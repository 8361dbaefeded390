// This file edits the flow graph. A pass may drop edges freely, since Commit prunes the phis. For a new edge it must
// give each phi of the target an input.

package edit

import (
	"slices"

	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/ir"
)

// Phis is the start of a block's code, up to its last phi. Some may have become a Nop or a Copy.
func (f *Func) Phis(b ir.Block) []ir.Value {
	code := f.BlockCode(b)
	end := 0
	for i, v := range code {
		op := f.Insts[v].Op
		if op == ir.Phi {
			end = i + 1
		} else if op != ir.Nop && op != ir.Copy {
			break
		}
	}
	return code[:end]
}

// NewPhi adds a phi to a block, with an input for each of the Graph's predecessors, in their order. The caller fills
// in its List.
func (f *Func) NewPhi(b ir.Block, t ir.Type) ir.Value { return f.NewPhiFrom(b, t, f.graph.Preds(b)) }

// NewPhiFrom is NewPhi for a block with other predecessors than the Graph's.
func (f *Func) NewPhiFrom(b ir.Block, t ir.Type, preds []ir.Block) ir.Value {
	list := ir.PoolIndex(len(f.Pool))
	f.Pool = append(f.Pool, make([]ir.Value, len(preds))...)
	f.Pool = append(f.Pool, preds...)
	v := f.New(ir.MakeWithList(ir.Phi, t, list, len(preds)))
	if int(b) >= len(f.newPhis) {
		f.newPhis = append(f.newPhis, make([]ir.Value, len(f.Blocks)-len(f.newPhis))...)
	}
	*f.place(v) = place{block: b, previous: f.newPhis[b]}
	f.newPhis[b] = v
	f.markDirty(b)
	return v
}

// Incoming is the input of a phi from a block, or zero if it has none.
func (f *Func) Incoming(phi *ir.Inst, from ir.Block) ir.Value {
	if i := f.inputIndex(phi, from); i >= 0 {
		return f.Resolve(f.List(phi)[i])
	}
	return 0
}

// fewInputs is how many a phi may have for plain searching and copying to be quickest.
const fewInputs = 16

// inputIndex is the index of a phi's input from a block, or -1. Until they are edited, the inputs are sorted by rank.
func (f *Func) inputIndex(phi *ir.Inst, from ir.Block) int {
	preds := f.Extras(phi)
	if len(preds) > fewInputs {
		if i := f.graph.Search(preds, from); i < len(preds) && preds[i] == from {
			return i
		}
	}
	return slices.Index(preds, from)
}

// AddIncoming sets the input of a phi from a block.
func (f *Func) AddIncoming(phi ir.Value, from ir.Block, v ir.Value) {
	in := &f.Insts[phi]
	f.edited = true
	if i := slices.Index(f.Extras(in), from); i >= 0 {
		f.List(in)[i] = v
		return
	}
	n := in.ListLen()
	f.makeRoom(in)
	preds := f.Extras(in)
	in.SetList(in.ListStart(), n+1)
	copy(f.Extras(in), preds)
	f.List(in)[n], f.Extras(in)[n] = v, from
}

// makeRoom moves a phi's list to where it can have another input. A long one gets room to double, or else a phi that
// grows one input at a time would fill the pool with its copies.
func (f *Func) makeRoom(phi *ir.Inst) {
	n := phi.ListLen()
	if n >= fewInputs && n < f.capacities[phi.ListStart()] {
		return
	}
	list := f.NewList(f.List(phi)...)
	f.Pool = append(f.Pool, f.Extras(phi)...)
	spare := 1
	if n >= fewInputs {
		spare = n
		if f.capacities == nil {
			f.capacities = map[ir.PoolIndex]int{}
		}
		f.capacities[list] = n + spare
	}
	f.Pool = append(f.Pool, make([]ir.Value, 2*spare)...)
	phi.SetList(list, n)
}

// RenamePredecessor makes the phis of b take from one block what they took from another.
func (f *Func) RenamePredecessor(b, old, now ir.Block) {
	for v := f.lastNewPhi(b); v != 0; v = f.places[v].previous {
		f.renameInput(v, old, now)
	}
	for _, v := range f.Phis(b) {
		f.renameInput(v, old, now)
	}
}

func (f *Func) renameInput(v ir.Value, old, now ir.Block) {
	if phi := &f.Insts[v]; phi.Op == ir.Phi {
		if i := f.inputIndex(phi, old); i >= 0 {
			f.Extras(phi)[i] = now
		}
	}
}

// SetTerminator replaces the terminator of a block.
func (f *Func) SetTerminator(b ir.Block, in ir.Inst) {
	*f.Terminator(b) = in
	f.Reshaped()
}

// NewBlock adds a block that has only a terminator.
func (f *Func) NewBlock(terminator ir.Inst) ir.Block {
	b := f.AddBlocks(1)
	f.SetCode(b, []ir.Value{f.New(terminator)})
	return b
}

// AddBlocks adds n blocks and returns the first. Each needs SetCode before an edge leads to it.
func (f *Func) AddBlocks(n int) ir.Block {
	f.Blocks = append(f.Blocks, make([]ir.Span, n)...)
	return ir.Block(len(f.Blocks) - n)
}

// SetCode makes a copy of code a block's instructions. What has been inserted before each goes along.
func (f *Func) SetCode(b ir.Block, code []ir.Value) {
	start := len(f.Code)
	f.Code = append(f.Code, code...)
	f.SetSpan(b, start, len(f.Code))
}

// SetSpan makes a part of Code a block's instructions.
func (f *Func) SetSpan(b ir.Block, start, end int) {
	f.growPlaces()
	f.Blocks[b].Start, f.Blocks[b].End = uint32(start), uint32(end)
	for i := start; i < end; i++ {
		p := &f.places[f.Code[i]]
		p.block, p.index = b, uint32(i-start)
		for v := p.previous; v != 0; v = f.places[v].previous {
			f.places[v].block = b
		}
	}
	f.markDirty(b)
	f.Reshaped()
}

// CanRedirect reports whether the edges from one block to another can be led elsewhere.
func (f *Func) CanRedirect(from, to ir.Block) bool {
	op := f.Terminator(from).Op
	return op != ir.IndirectJump && op != ir.AsmJump && !f.Blocks[to].IsLandingPad
}

// Redirect leads a block's edges to old to another block.
func (f *Func) Redirect(from, old, now ir.Block) {
	f.MapSuccessors(f.Terminator(from), func(s ir.Block) ir.Block {
		if s == old {
			return now
		}
		return s
	})
	f.Reshaped()
}

// SplitEdge puts a new block on an edge that CanRedirect.
func (f *Func) SplitEdge(from, to ir.Block) ir.Block {
	middle := f.NewBlock(ir.MakeJump(to))
	f.Redirect(from, to, middle)
	f.RenamePredecessor(to, from, middle)
	return middle
}

// JoinEdges leads the edges from some predecessors of a block through one new block, which it returns.
func (f *Func) JoinEdges(preds []ir.Block, to ir.Block) ir.Block {
	if len(preds) == 1 {
		return f.SplitEdge(preds[0], to)
	}
	middle := f.NewBlock(ir.MakeJump(to))
	f.inputs = append(f.inputs, make([]input, max(len(f.Blocks)-len(f.inputs), 0))...)
	for _, v := range f.Phis(to) {
		if f.Insts[v].Op != ir.Phi {
			continue
		}
		joined := f.NewPhiFrom(middle, f.TypeOf(v), preds)
		phi := &f.Insts[v]
		for i, from := range f.Extras(phi) {
			f.inputs[from] = input{v, f.List(phi)[i]}
		}
		inputs := f.List(&f.Insts[joined])
		for i, p := range preds {
			inputs[i] = f.inputs[p].value
		}
		if !slices.ContainsFunc(inputs, func(other ir.Value) bool { return other != inputs[0] }) {
			f.Replace(joined, inputs[0])
		}
		f.AddIncoming(v, middle, joined)
	}
	for _, p := range preds {
		f.Redirect(p, to, middle)
	}
	return middle
}

// EnsurePreheaders commits, and gives a Preheader to each loop whose entering edges CanRedirect.
func (f *Func) EnsurePreheaders() {
	f.Commit()
	if !f.HasCycles() {
		return
	}
	loops := f.Loops()
	for i := range loops.All {
		l := &loops.All[i]
		if l.Preheader != analysis.None {
			continue
		}
		// The edges that enter a natural loop are no back edges, so they come first.
		preds := f.graph.Preds(l.Header)
		entering := preds[:slices.IndexFunc(preds, func(p ir.Block) bool { return f.graph.IsBackEdge(p, l.Header) })]
		if !slices.ContainsFunc(entering, func(p ir.Block) bool { return !f.CanRedirect(p, l.Header) }) {
			f.JoinEdges(entering, l.Header)
		}
	}
	f.Commit()
}
