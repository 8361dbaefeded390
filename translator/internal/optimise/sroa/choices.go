// std::min and its like choose between addresses, and the caller loads from the one chosen. This file makes them load
// first and then choose, so that the addresses of slots do not escape.

package sroa

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

const (
	maxChoices = 8
	maxNesting = 3
	// maxDistance bounds the search backwards from a load.
	maxDistance = 24
)

// loadBeforeChoosing rewrites a load from a select or a phi, if a slot is among the choices.
// It reports whether it did.
func (p *Promoter) loadBeforeChoosing(v ir.Value) bool {
	f := p.f
	load := f.Insts[v]
	if load.Op != ir.Load || !load.Flags.IsPlain() || load.Type.IsAggregate() {
		return false
	}
	choice := f.Insts[load.A]
	isInSlot := func(address ir.Value) bool {
		base, _ := f.SplitAddress(address)
		return f.Insts[base].Op == ir.Slot
	}
	// In a choice among choices, as in min(max(x, 0), 9), the new loads have their turn in the next round.
	cannotLoad := func(address ir.Value) bool { return !p.canLoad(address, load.Type, v) }
	// The promises of the load hold only for the address that is chosen.
	from := func(address ir.Value) ir.Inst { return ir.Inst{Op: ir.Load, Type: load.Type, A: address} }
	switch {
	case choice.Op == ir.Select && p.anyChoice(load.A, maxNesting, isInSlot):
		if p.anyChoice(load.A, maxNesting, cannotLoad) {
			return false
		}
		then, otherwise := f.InsertBefore(v, from(choice.B)), f.InsertBefore(v, from(choice.C))
		f.Replace(v, f.InsertBefore(v, ir.Inst{Op: ir.Select, Type: load.Type, A: choice.A, B: then, C: otherwise}))
	case choice.Op == ir.Phi && slices.ContainsFunc(f.List(&choice), isInSlot) && p.canLoadOnEdges(v, &choice):
		phi := f.NewPhi(f.BlockOf(v), load.Type)
		for i := range choice.ListLen() {
			loaded := f.InsertAtEnd(f.Extras(&choice)[i], from(f.List(&choice)[i]))
			f.List(&f.Insts[phi])[i] = loaded
		}
		f.Replace(v, phi)
	default:
		return false
	}
	return true
}

// anyChoice reports whether something holds for one of the addresses that nested selects choose among.
func (p *Promoter) anyChoice(address ir.Value, depth int, holds func(ir.Value) bool) bool {
	if in := &p.f.Insts[address]; in.Op == ir.Select && depth > 0 {
		return p.anyChoice(in.B, depth-1, holds) || p.anyChoice(in.C, depth-1, holds)
	}
	return holds(address)
}

// rewriteChoices rewrites the loads that it can, and removes the choices that nothing else uses.
func (p *Promoter) rewriteChoices() {
	f := p.f
	rewritten := p.choices[:0]
	for _, load := range p.choices {
		if address := f.Insts[load].A; p.loadBeforeChoosing(load) {
			rewritten = append(rewritten, address)
		}
	}
	f.Commit()
	for _, choice := range rewritten {
		p.mayFreeMore = true
		if f.Uses().Count(choice) == 0 {
			f.Remove(choice)
		}
	}
	f.Commit()
}

func (p *Promoter) canLoadOnEdges(load ir.Value, phi *ir.Inst) bool {
	f := p.f
	b := f.BlockOf(load)
	before := f.Code[f.Blocks[b].Start:f.IndexOf(load)]
	writes := func(v ir.Value) bool { return f.Insts[v].Effects()&(ir.WritesMemory|ir.IsObservable) != 0 }
	if f.BlockOf(f.Insts[load].A) != b || phi.ListLen() > maxChoices || len(before) > maxDistance {
		return false
	}
	for i, from := range f.Extras(phi) {
		op := f.Terminator(from).Op
		isBranch := op == ir.Branch || op == ir.Switch
		if op != ir.Jump && (!isBranch || !p.canLoad(f.List(phi)[i], f.TypeOf(load), f.End(from))) {
			return false
		}
	}
	return !slices.ContainsFunc(before, writes)
}

// canLoad reports whether a load of type t just before an instruction cannot trap.
func (p *Promoter) canLoad(address ir.Value, t ir.Type, at ir.Value) bool {
	f := p.f
	base, offset := f.SplitAddress(address)
	if in := &f.Insts[base]; in.Op == ir.Slot {
		return offset >= 0 && uint64(offset)+uint64(t.Bytes()) <= f.Slots[in.SlotIndex()].Size
	}
	start := max(int(f.Blocks[f.BlockOf(at)].Start), f.IndexOf(at)-maxDistance)
	for _, v := range slices.Backward(f.Code[start:f.IndexOf(at)]) {
		switch in := &f.Insts[v]; {
		case in.Op == ir.Load && in.A == address && in.Type == t:
			return true
		case in.Effects()&ir.IsObservable != 0:
			return false
		}
	}
	return false
}
