package edit

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/ir"
)

// An input is what a phi takes from one block.
type input struct {
	// phi is the one that value belongs to, so that the table needs no clearing between phis.
	phi, value ir.Value
}

// Commit applies the edits. It is free if there are none, except that it forgets the Uses.
func (f *Func) Commit() {
	f.hasUses = false
	if f.edited {
		f.version++
	}
	for f.edited {
		if f.reshaped {
			f.graph.Sort(f.Func)
			f.hasDominators, f.hasLoops = false, false
			f.prunePhis()
		}
		f.edited, f.reshaped = false, false
		f.sweep()
	}
}

// prunePhis leaves each phi with one input for each predecessor, and replaces one that has only one.
func (f *Func) prunePhis() {
	f.inputs = arena.Remake(f.inputs, len(f.Blocks))
	for _, b := range f.Order[1:] {
		for v := f.lastNewPhi(b); v != 0; v = f.places[v].previous {
			f.prunePhi(v, b)
		}
		for _, v := range f.Phis(b) {
			f.prunePhi(v, b)
		}
	}
}

func (f *Func) prunePhi(v ir.Value, b ir.Block) {
	phi := &f.Insts[v]
	if phi.Op != ir.Phi {
		return
	}
	preds := f.graph.Preds(b)
	if !slices.Equal(f.Extras(phi), preds) {
		for i, from := range f.Extras(phi) {
			f.inputs[from] = input{v, f.List(phi)[i]}
		}
		for _, p := range preds {
			if f.inputs[p].phi != v {
				ir.FailMalformed("%s has no value for b%d", f.Format(v), p)
			}
		}
		phi.SetList(phi.ListStart(), len(preds))
		copy(f.Extras(phi), preds)
		for i, p := range preds {
			f.List(phi)[i] = f.inputs[p].value
		}
	}
	if len(preds) == 1 {
		f.Replace(v, f.List(phi)[0])
	}
}

func (f *Func) lastNewPhi(b ir.Block) ir.Value {
	if int(b) < len(f.newPhis) {
		return f.newPhis[b]
	}
	return 0
}

// sweep lists the blocks again.
func (f *Func) sweep() {
	f.growPlaces()
	f.growDirty()
	old := f.Code
	code := f.spare[:0]
	for _, b := range f.Order {
		span := &f.Blocks[b]
		start := len(code)
		if f.dirty[b] {
			code = f.appendEdited(code, b, old[span.Start:span.End])
		} else {
			code = append(code, old[span.Start:span.End]...)
		}
		span.Start, span.End = uint32(start), uint32(len(code))
		f.checkInvoke(code[start:])
	}
	f.Code, f.spare = code, old
	f.newPhis = f.newPhis[:0]
	f.dirty = f.dirty[:0]
	if f.hasCopies {
		f.hasCopies = false
		f.ResolveCopies()
	}
}

func (f *Func) growDirty() { f.dirty = append(f.dirty, make([]bool, len(f.Blocks)-len(f.dirty))...) }

// markDirty notes that the list of a block's instructions has changed.
func (f *Func) markDirty(b ir.Block) {
	if int(b) >= len(f.dirty) {
		f.growDirty()
	}
	f.dirty[b] = true
	f.edited = true
}

// appendEdited appends a block's instructions, with those that were inserted and without those that are gone.
func (f *Func) appendEdited(code []ir.Value, b ir.Block, old []ir.Value) []ir.Value {
	start := len(code)
	if phi := f.lastNewPhi(b); phi != 0 {
		code = f.appendInserted(code, phi)
	}
	for _, v := range old {
		if previous := f.places[v].previous; previous != 0 {
			code = f.appendInserted(code, previous)
		}
		if f.Insts[v].Op > ir.Copy {
			code = append(code, v)
		}
	}
	for i, v := range code[start:] {
		f.places[v] = place{block: b, index: uint32(i)}
	}
	return code
}

// appendInserted appends a chain of inserted instructions, given its last.
func (f *Func) appendInserted(code []ir.Value, last ir.Value) []ir.Value {
	start := len(code)
	for v := last; v != 0; v = f.places[v].previous {
		if f.Insts[v].Op > ir.Copy {
			code = append(code, v)
		}
	}
	slices.Reverse(code[start:])
	return code
}

// checkInvoke drops the unwind edge of a block whose call has gone, or no longer Unwinds.
func (f *Func) checkInvoke(code []ir.Value) {
	end := &f.Insts[code[len(code)-1]]
	if end.Op != ir.InvokeJump {
		return
	}
	if len(code) > 1 {
		if call := &f.Insts[code[len(code)-2]]; call.Op == ir.Call && call.Flags&ir.Unwinds != 0 {
			return
		}
	}
	*end = ir.MakeJump(end.Target())
	f.Reshaped()
}
