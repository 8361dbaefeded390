package layout

// This file keeps the region without a frame out of callee-saved registers and stack slots. A register that only gets
// a copy of an argument has that argument's register as its stand-in, and any other a register that the region does
// not name. After the prologue, the values move to where the allocator wanted them.

import "example.com/sz/translator/internal/mir"

type standIns struct {
	// standIn is indexed by register, and is zero for those that stand for themselves.
	standIn [mir.FirstVirtual]mir.Reg
	// carried is the registers that may hold a value on the way to the prologue.
	carried mir.RegSet
}

func operandRegs(in *mir.Inst) mir.RegSet {
	return (in.Def.Bit() | in.Use[0].Bit() | in.Use[1].Bit() | in.Use[2].Bit()) &^ 1
}

func fixedRegs(f *mir.Func, in *mir.Inst, traits mir.Traits) mir.RegSet {
	if traits&mir.Constrained == 0 {
		return 0
	}
	c := f.ConstraintOf(in)
	return c.Uses | c.Defs | c.Clobbers
}

// A regUsage is what some code does with the registers.
type regUsage struct {
	named, written, writtenTwice mir.RegSet
}

func (w *Wrapper) noteUsage(u *regUsage, code []mir.Inst) {
	for i := range code {
		in := &code[i]
		written := in.Def.Bit() &^ 1
		u.named |= operandRegs(in) | fixedRegs(w.f, in, w.traits[in.Op])
		if w.traits[in.Op]&mir.Constrained != 0 && in.Op != mir.LiveIn {
			written |= w.f.ConstraintOf(in).Defs | w.f.ConstraintOf(in).Clobbers
		}
		u.writtenTwice |= u.written & written
		u.written |= written
	}
}

// chooseStandIns reports whether there are enough.
func (w *Wrapper) chooseStandIns(body uint32) bool {
	var later, all regUsage
	w.carried = 0
	for _, i := range w.region {
		var own regUsage
		w.noteUsage(&own, w.bodyOf(&w.blocks[i]))
		if w.states[i].escape != always {
			w.carried |= own.written
		}
		w.noteUsage(&all, w.bodyOf(&w.blocks[i]))
		if i != 0 {
			w.noteUsage(&later, w.bodyOf(&w.blocks[i]))
		}
	}
	for _, i := range w.frontier {
		if i != body {
			w.noteUsage(&all, w.bodyOf(&w.blocks[i]))
			w.noteUsage(&later, w.bodyOf(&w.blocks[i]))
		}
	}
	clear(w.standIn[:])
	entry := w.bodyOf(&w.blocks[0])
	for i := len(entry) - 1; i >= 0; i-- {
		in := &entry[i]
		isStable := !later.written.Has(in.Use[0])
		if in.Op == mir.Spill && !isStable {
			return false
		}
		isOnlyDefinition := in.Op == mir.Copy && w.f.SavesLate.Has(in.Def) && !all.writtenTwice.Has(in.Def)
		if isOnlyDefinition && isStable && !w.f.SavesLate.Has(in.Use[0]) && w.classOf(in.Def) == w.classOf(in.Use[0]) {
			w.standIn[in.Def] = in.Use[0]
		}
		w.noteUsage(&later, entry[i:i+1])
	}
	free := ^(all.named | w.f.SavesLate)
	for r := range (all.named & w.f.SavesLate).All {
		if w.standIn[r] != 0 {
			continue
		}
		// A copy between vector registers would need to know the value's width.
		candidates := free & w.machine.Allocatable[mir.Integer]
		if candidates == 0 || w.classOf(r) != mir.Integer {
			return false
		}
		w.standIn[r] = candidates.First()
		free &^= w.standIn[r].Bit()
	}
	return true
}

func (w *Wrapper) classOf(r mir.Reg) mir.RegClass {
	if w.machine.Allocatable[mir.Vector].Has(r) {
		return mir.Vector
	}
	return mir.Integer
}

// rename puts the stand-ins in an instruction, and reports whether it is still needed.
func (w *Wrapper) rename(in *mir.Inst) bool {
	for _, r := range [...]*mir.Reg{&in.Def, &in.Use[0], &in.Use[1], &in.Use[2]} {
		if w.standIn[*r] != 0 {
			*r = w.standIn[*r]
		}
	}
	return in.Op != mir.Spill && (in.Op != mir.Copy || in.Def != in.Use[0])
}

// writeDeferred follows the prologue. No stand-in is callee-saved, so the order of the copies is free.
func (w *Wrapper) writeDeferred() {
	for r := range (w.carried & w.f.SavesLate).All {
		move := w.f.Add(mir.Copy, 0)
		move.Def, move.Use[0] = r, w.standIn[r]
	}
	for _, in := range w.bodyOf(&w.blocks[0]) {
		if in.Op == mir.Spill {
			w.f.Insts = append(w.f.Insts, in)
		}
	}
}
