// Package regalloc gives virtual registers physical ones. OnePass does so quickly, Global does so
// well, and Check proves either right.
package regalloc

import "example.com/sz/translator/internal/mir"

// A rewriter is what both allocators need to write their result.
type rewriter struct {
	machine *mir.Machine
	f       *mir.Func
	// input is the instructions before allocation, while f gets those after.
	input []mir.Inst
}

// markOrigin leaves a Nop that tells Check where an instruction of the input takes effect: just after it.
func (r *rewriter) markOrigin(index uint32) {
	if r.f.MarksOrigins {
		r.f.Add(mir.Nop, 0).SetOrigin(index)
	}
}

func (r *rewriter) newSlot(class mir.RegClass) mir.SlotID {
	size := uint32(r.machine.SlotSize[class])
	return r.f.NewSlot(size, size)
}

func (r *rewriter) emitCopy(to, from mir.Reg) {
	in := r.f.Add(mir.Copy, 0)
	in.Def, in.Use[0] = to, from
}

func (r *rewriter) emitSpill(slot mir.SlotID, from mir.Reg, class mir.RegClass) {
	r.accessSlot(mir.Spill, slot, class).Use[0] = from
}

func (r *rewriter) emitReload(to mir.Reg, slot mir.SlotID, class mir.RegClass) {
	r.accessSlot(mir.Reload, slot, class).Def = to
}

func (r *rewriter) accessSlot(op mir.Op, slot mir.SlotID, class mir.RegClass) *mir.Inst {
	in := r.f.Add(op, r.machine.SlotSize[class])
	in.Mode = mir.AtSlot
	in.SetSlot(slot)
	return in
}
