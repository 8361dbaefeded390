package regalloc

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/mir"
)

// A rewriter emits the allocated code, for either allocator.
type rewriter struct {
	machine *mir.Machine
	f       *mir.Func
	// input is the instructions before allocation. f receives those after.
	input []mir.Inst
}

// A lazySlot is a stack slot that is created on first use. It is zero until then.
type lazySlot uint32

func (s lazySlot) id() mir.SlotID { return mir.SlotID(s - 1) }

// A rematID names the instruction of the input that rematerializes a constant. Zero is none.
type rematID uint32

func rematAt(index uint32) rematID { return rematID(index + 1) }

func (id rematID) index() uint32 { return uint32(id - 1) }

// Input is the instructions that the marks of the last function refer to.
func (r *rewriter) Input() []mir.Inst { return r.input }

// markOrigin emits a Nop that tells Check where an instruction of the input takes effect. A Copy or
// an Edge is complete at its mark. Any other instruction comes right after its mark.
func (r *rewriter) markOrigin(index uint32) {
	if r.f.MarksOrigins {
		r.f.Add(mir.Nop, 0).SetOrigin(index)
	}
}

func (r *rewriter) newSlot(class mir.RegClass) lazySlot {
	size := uint32(r.machine.SlotSize[class])
	return lazySlot(r.f.NewSlot(size, min(size, frame.StackAlign)) + 1)
}

func (r *rewriter) emitCopy(to, from mir.Reg) {
	in := r.f.Add(mir.Copy, 0)
	in.Def, in.Use[0] = to, from
}

// emitJump emits a jump that stands for an instruction of the input.
func (r *rewriter) emitJump(label mir.LabelID, from *mir.Inst) {
	in := r.f.Add(mir.Jump, 0)
	in.SetLabel(label)
	in.Position = from.Position
}

func (r *rewriter) emitSpill(slot mir.SlotID, from mir.Reg, class mir.RegClass) {
	r.emitSlotAccess(mir.Spill, slot, class).Use[0] = from
}

func (r *rewriter) emitReload(to mir.Reg, slot mir.SlotID, class mir.RegClass) {
	r.emitSlotAccess(mir.Reload, slot, class).Def = to
}

func (r *rewriter) emitSlotAccess(op mir.Op, slot mir.SlotID, class mir.RegClass) *mir.Inst {
	in := r.f.Add(op, r.machine.SlotSize[class])
	in.Mode = mir.AtSlot
	in.SetSlot(slot)
	return in
}

// rematerialize emits the definition of a constant again, into another register.
func (r *rewriter) rematerialize(to mir.Reg, constant rematID) {
	r.f.Insts = append(r.f.Insts, r.input[constant.index()])
	in := &r.f.Insts[len(r.f.Insts)-1]
	in.Def = to
	in.Position = 0
}

// constantKey is a rematerializable instruction without its result and position, so equal constants have equal keys.
func constantKey(in *mir.Inst) mir.Inst {
	key := *in
	key.Def = 0
	key.Position = 0
	return key
}

// isCommutative reports whether the first two operands of an instruction with these traits can be swapped.
func isCommutative(in *mir.Inst, traits mir.Traits) bool {
	return traits&mir.Commutes != 0 && in.Mode == mir.NoMemory
}
