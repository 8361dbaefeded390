// Package edit is how the optimiser's passes change a function, and where they get its analyses.
//
// Blocks are ranges of one slice, so an edit is only a note: a removed instruction becomes a Nop, a replaced one a
// Copy, and an inserted one hangs on the instruction that it precedes. Commit applies all notes in one sweep.
// Until then, BlockCode and the analyses show the function as of the last Commit.
//
// After Commit:
//
//   - Order is a reverse postorder of the reachable blocks, and Code has just their instructions;
//   - no instruction is a Nop or a Copy, or uses one;
//   - a phi has one input for each predecessor, and at least two;
//   - an InvokeJump comes right after a call that Unwinds.
//
// Any new value may move Insts and Pool, so pointers into those do not outlive it.
package edit

import (
	"slices"

	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/ir"
)

// A Program is the rest of the module.
type Program interface {
	// ConstantAt is the value of type t at an offset in a variable that never changes, or zero if it is not known.
	ConstantAt(f *Func, g ir.GlobalID, offset int64, t ir.Type) ir.Value
}

// A Func is a function that is being optimised. It keeps its buffers from one to the next.
type Func struct {
	*ir.Func
	// Program is nil for a function on its own.
	Program Program

	// places is indexed by value, and may be shorter than Insts.
	places []place
	// newPhis has the last phi that was added to each block. It may be shorter than Blocks.
	newPhis []ir.Value
	// dirty is set for the blocks whose lists must be made again. It may be shorter than Blocks.
	dirty     []bool
	constants constants
	spare     []ir.Value
	inputs    []input
	// capacities has the inputs that there is room for in each list that makeRoom has made long.
	capacities map[ir.PoolIndex]int
	// edited is set by any edit, and reshaped by one that changes edges.
	edited, reshaped bool
	hasCopies        bool
	version          int

	graph                            analysis.Graph
	dominators                       analysis.Dominators
	loops                            analysis.Loops
	uses                             analysis.Uses
	hasDominators, hasLoops, hasUses bool
}

// A place is where an instruction is.
type place struct {
	block ir.Block
	// index is its index in the block, unless it has been inserted since the last Commit. It then precedes next.
	index uint32
	next  ir.Value
	// previous is the instruction that has been inserted just before it, if any.
	previous ir.Value
}

// Open starts to edit a function that has no constant expressions.
func (f *Func) Open(body *ir.Func) {
	f.Func = body
	f.places = f.places[:0]
	f.newPhis = f.newPhis[:0]
	f.dirty = f.dirty[:0]
	for b := range ir.Block(len(f.Blocks)) {
		f.markDirty(b)
	}
	f.hasCopies = false
	clear(f.capacities)
	f.internAll()
	f.Reshaped()
	f.Commit()
}

// Changed notes that an instruction was changed in place.
func (f *Func) Changed() { f.edited = true }

// Reshaped notes that the targets of a terminator were changed in place.
func (f *Func) Reshaped() { f.edited, f.reshaped = true, true }

// Version grows with each Commit that has something to do.
func (f *Func) Version() int { return f.version }

func (f *Func) place(v ir.Value) *place {
	if int(v) >= len(f.places) {
		f.growPlaces()
	}
	return &f.places[v]
}

func (f *Func) growPlaces() {
	f.places = append(f.places, make([]place, len(f.Insts)-len(f.places))...)
}

// BlockOf is the block of an instruction, even of a new or moved one. A constant is in the entry.
func (f *Func) BlockOf(v ir.Value) ir.Block {
	if int(v) >= len(f.places) {
		return 0
	}
	return f.places[v].block
}

// IndexOf is the index in Code of an instruction that has not been inserted or moved since the last Commit.
func (f *Func) IndexOf(v ir.Value) int {
	return int(f.Blocks[f.places[v].block].Start + f.places[v].index)
}

// Replace makes all uses of v uses of another value, and removes v.
func (f *Func) Replace(v, by ir.Value) {
	by = f.Resolve(by)
	if by != v {
		f.Func.Replace(v, by)
		f.markDirty(f.BlockOf(v))
		f.hasCopies = true
	}
}

// Remove drops an instruction that has no uses, or whose users go too. A Param stays.
func (f *Func) Remove(v ir.Value) {
	if in := &f.Insts[v]; in.Op != ir.Param {
		if in.Op == ir.Trunc && f.HasVariables() {
			f.noteTruncation(v)
		}
		*in = ir.Inst{}
		f.markDirty(f.BlockOf(v))
	}
}

// InsertBefore adds an instruction just before another, whose source position it gets. That one may be new,
// replaced or removed.
func (f *Func) InsertBefore(at ir.Value, in ir.Inst) ir.Value {
	v := f.New(in)
	f.Inherit(v, at)
	f.PutBefore(v, at)
	return v
}

// PutBefore puts an instruction that is in no block just before another.
func (f *Func) PutBefore(v, at ir.Value) {
	f.place(max(v, at))
	anchor := &f.places[at]
	f.places[v] = place{block: anchor.block, next: at, previous: anchor.previous}
	if anchor.previous != 0 {
		f.places[anchor.previous].next = v
	}
	anchor.previous = v
	f.markDirty(anchor.block)
}

// End is where a block's ordinary instructions end: its terminator, or the call of an invoke or an asm goto.
func (f *Func) End(b ir.Block) ir.Value {
	code := f.BlockCode(b)
	last := len(code) - 1
	if op := f.Insts[code[last]].Op; (op == ir.InvokeJump || op == ir.AsmJump) && last > 0 {
		last--
	}
	return code[last]
}

// Start is a block's first instruction that is neither a phi, a parameter nor a landing pad, and follows all those.
func (f *Func) Start(b ir.Block) ir.Value {
	code := f.BlockCode(b)
	start := 0
	for i, v := range code {
		op := f.Insts[v].Op
		if op == ir.Phi || op == ir.Param || op == ir.LandingPad {
			start = i + 1
		} else if op != ir.Nop && op != ir.Copy {
			break
		}
	}
	return code[start]
}

// InsertAtEnd adds an instruction just before a block's End.
func (f *Func) InsertAtEnd(b ir.Block, in ir.Inst) ir.Value { return f.InsertBefore(f.End(b), in) }

// MoveBefore moves an instruction, other than a phi, to just before another. A Nop takes its old place.
func (f *Func) MoveBefore(v, at ir.Value) {
	hole := f.New(ir.Inst{})
	f.place(hole)
	old := f.places[v]
	f.places[hole] = old
	if old.next != 0 {
		f.places[old.next].previous = hole
	} else {
		f.Code[f.IndexOf(hole)] = hole
	}
	f.markDirty(old.block)
	if old.previous != 0 {
		f.places[old.previous].next = hole
	}
	f.PutBefore(v, at)
}

// Graph is the flow graph.
func (f *Func) Graph() *analysis.Graph { return &f.graph }

// Dominators is the dominator tree. Ask for it first before changing any edge.
func (f *Func) Dominators() *analysis.Dominators {
	if !f.hasDominators {
		f.hasDominators = true
		f.dominators.Find(f.Func, &f.graph)
	}
	return &f.dominators
}

// Loops is the forest of loops. Ask for it first before changing any edge.
func (f *Func) Loops() *analysis.Loops {
	if !f.hasLoops {
		f.hasLoops = true
		f.loops.Find(f.Func, &f.graph, f.Dominators())
	}
	return &f.loops
}

// HasCycles reports whether the flow graph has any. It is cheaper than Loops.
func (f *Func) HasCycles() bool { return slices.ContainsFunc(f.Order, f.graph.StartsCycle) }

// Uses is the uses of each value, as they are at the first call after a Commit.
func (f *Func) Uses() *analysis.Uses {
	if !f.hasUses {
		f.hasUses = true
		f.uses.Find(f.Func)
	}
	return &f.uses
}

// ConstantAt is Program.ConstantAt.
func (f *Func) ConstantAt(g ir.GlobalID, offset int64, t ir.Type) ir.Value {
	if f.Program == nil {
		return 0
	}
	return f.Program.ConstantAt(f, g, offset, t)
}
