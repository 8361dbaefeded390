// Package variables finds where the variables of the source are, for debug information. ir/variables.go has the idea.
//
//	Tracer    runs on a function as it was read, and binds each variable to a value at each moment
//	Locator   runs on allocated code, and finds the registers and slots that hold those values at each instruction
//
// Neither changes the code. Where either is unsure, or has used up its budget, a variable has no location.
package variables

// This file numbers the moments in a walk of the dominator tree, as one that builds SSA does, but it adds no phis.
// Where paths with different bindings meet, a piece gets a binding to nothing. If the piece is in a slot, the first
// load that follows fills that in, for the optimiser will replace that load by just the phi that is wanted.

import (
	"slices"

	"example.com/sz/translator/internal/analysis"
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// joinBudget is the steps, for each instruction, after which a piece is bound only in the entry block.
const joinBudget = 64

// A Tracer keeps its buffers between functions.
type Tracer struct {
	f   *ir.Func
	all *ir.Variables
	eventFinder

	graph      analysis.Graph
	dominators analysis.Dominators
	order      []ir.Block
	blocks     []blockInfo
	stack      []ir.Block
	budget     int

	// now is the moment of the next place, and blockStart the first of the current block.
	now, blockStart ir.Moment
	block           ir.Block
	// undo has the bindings that the blocks on the path from the entry replaced, and marks its length at each depth.
	undo  []replaced
	marks []int
	// isOpen is indexed by binding. It marks those that a load may fill in.
	isOpen []bool
}

type blockInfo struct {
	frontier []ir.Block
	// joins is the pieces whose bindings differ among its predecessors.
	joins []uint32
	// visited is one more than the last of those.
	visited uint32
}

type replaced struct {
	piece   uint32
	binding ir.BindingID
}

// Run turns the Records of a function, whose blocks have their order, into bindings. If mayPromote is set, the
// optimiser follows, and variables may leave their slots.
func (t *Tracer) Run(f *ir.Func, mayPromote bool) {
	t.f, t.all = f, f.Source.Frames[0].Variables
	t.isOpen = append(t.isOpen[:0], false)
	t.findEvents(mayPromote)
	f.Source.Records = f.Source.Records[:0]
	if len(t.events) > 0 {
		t.order = append(t.order[:0], f.Order...)
		t.graph.Sort(f)
		t.dominators.Find(f, &t.graph)
		t.placeJoins()
		t.walk()
		f.Order = append(f.Order[:0], t.order...)
	}
	for i := range t.pieces {
		p := &t.pieces[i]
		v := &t.all.All[p.variable]
		v.Pieces = append(v.Pieces, p.Piece)
	}
	for i := range t.all.All {
		slices.SortFunc(t.all.All[i].Pieces, comparePieces)
	}
}

func comparePieces(a, b ir.Piece) int {
	if a.Offset != b.Offset {
		return int(a.Offset) - int(b.Offset)
	}
	return int(b.Bits-1) - int(a.Bits-1) // zero, the whole, wraps around
}

func (t *Tracer) newBinding(operand ir.Operand, e *ir.Expression) ir.BindingID {
	t.all.Bindings = append(t.all.Bindings, ir.Binding{Operations: e.Operations, Result: e.Result, Block: t.block})
	t.f.Source.Operands = append(t.f.Source.Operands, operand)
	t.isOpen = append(t.isOpen, false)
	return ir.BindingID(len(t.all.Bindings) - 1)
}

// placeJoins finds the iterated dominance frontier of the blocks that bind each piece.
func (t *Tracer) placeJoins() {
	t.blocks = arena.Remake(t.blocks, len(t.f.Blocks))
	t.budget = joinBudget * len(t.f.Code)
	t.findFrontiers()
	for i := range t.pieces {
		p, stamp := &t.pieces[i], uint32(i+1)
		t.stack = append(t.stack[:0], p.boundIn...)
		for len(t.stack) > 0 && t.budget > 0 {
			frontier := t.blocks[t.stack[len(t.stack)-1]].frontier
			t.stack = t.stack[:len(t.stack)-1]
			t.budget -= len(frontier)
			for _, b := range frontier {
				if info := &t.blocks[b]; info.visited != stamp {
					info.visited = stamp
					info.joins = append(info.joins, uint32(i))
					t.stack = append(t.stack, b)
				}
			}
		}
		p.endsWithEntry = t.budget <= 0
	}
}

func (t *Tracer) findFrontiers() {
	for _, b := range t.f.Order[1:] {
		for _, runner := range t.graph.Preds(b) {
			for ; runner != t.dominators.Parent(b) && t.budget > 0; runner = t.dominators.Parent(runner) {
				list := &t.blocks[runner].frontier
				if len(*list) > 0 && (*list)[len(*list)-1] == b {
					break
				}
				*list = append(*list, b)
				t.budget--
			}
		}
	}
}

func (t *Tracer) walk() {
	t.now = 0
	t.undo, t.marks = t.undo[:0], t.marks[:0]
	for _, b := range t.dominators.Preorder() {
		t.block, t.blockStart = b, t.now
		t.enter(t.dominators.Depth(b))
		for _, p := range t.blocks[b].joins {
			t.bindOpen(p)
		}
		t.walkBlock(t.eventsIn(b))
		if b == 0 {
			t.leaveEntry()
		}
	}
}

// enter goes back to the bindings at the end of the ancestor just above a depth.
func (t *Tracer) enter(depth int) {
	if depth < len(t.marks) {
		for _, old := range slices.Backward(t.undo[t.marks[depth]:]) {
			t.pieces[old.piece].change(t.now, old.binding)
		}
		t.undo = t.undo[:t.marks[depth]]
	}
	t.marks = append(t.marks[:depth], len(t.undo))
}

func (t *Tracer) leaveEntry() {
	for i := range t.pieces {
		if p := &t.pieces[i]; p.endsWithEntry {
			p.change(t.now, 0)
		}
	}
}

// walkBlock gives each run of instructions with one position, and with no event between them, a place with a moment.
func (t *Tracer) walkBlock(events []event) {
	f, source := t.f, &t.f.Source
	span := f.Blocks[t.block]
	var old, position ir.Position
	for i := span.Start; i < span.End; i++ {
		for ; len(events) > 0 && events[0].index == i; events = events[1:] {
			if t.apply(&events[0]) {
				old = 0
			}
		}
		v := f.Code[i]
		// The prologue has the first moment, even if the entry block has no lines.
		if own := f.PositionOf(v); own != old && own != 0 || t.now == 0 && i+1 == span.End {
			place := source.Places[own]
			place.Moment = t.now
			old, position = own, ir.Position(len(source.Places))
			source.Places = append(source.Places, place)
			t.all.BlockAt = append(t.all.BlockAt, t.block)
			t.now++
		}
		if f.PositionOf(v) != 0 {
			f.SetPosition(v, position)
		}
	}
}

// apply reports whether the event has started a binding.
func (t *Tracer) apply(e *event) bool {
	p := &t.pieces[e.piece]
	switch {
	case p.endsWithEntry && t.block != 0:
	case e.kind == loads:
		t.load(e.piece, e.operand)
		return false
	case e.kind == forgets:
		t.bind(e.piece, t.now, 0)
	case e.kind == overwrites:
		t.bindOpen(e.piece)
	default:
		t.bind(e.piece, t.now, t.newBinding(e.operand, &e.Expression))
	}
	return true
}

// load binds a piece to what is loaded from it. Each block gets a binding of its own, which can follow that block's
// uses when the optimiser copies the value's definition.
func (t *Tracer) load(piece uint32, loaded ir.Operand) {
	current := t.pieces[piece].current
	if t.isOpen[current] {
		t.isOpen[current] = false
		t.f.Source.Operands[current] = loaded
	}
	if current != 0 && t.all.Bindings[current].Block != t.block {
		t.bind(piece, t.blockStart, t.newBinding(loaded, t.wayTo(piece)))
	}
}

func (t *Tracer) wayTo(piece uint32) *ir.Expression { return &t.infos[t.pieces[piece].variable].way }

func (t *Tracer) bindOpen(piece uint32) {
	var binding ir.BindingID
	if t.pieces[piece].isLoaded {
		binding = t.newBinding(ir.Operand{}, t.wayTo(piece))
		t.isOpen[binding] = true
	}
	t.bind(piece, t.now, binding)
}

func (t *Tracer) bind(piece uint32, from ir.Moment, binding ir.BindingID) {
	if p := &t.pieces[piece]; p.current != binding {
		t.undo = append(t.undo, replaced{piece, p.current})
		p.change(from, binding)
	}
}

func (p *piece) change(from ir.Moment, binding ir.BindingID) {
	p.current = binding
	if last := len(p.Changes) - 1; last >= 0 && p.Changes[last].From >= from {
		p.Changes[last].Binding = binding
	} else {
		p.Changes = append(p.Changes, ir.Change{From: from, Binding: binding})
	}
}
