// This file has OnePass's instructions that are not free in their choice of registers: copies, two-address
// instructions, and those with a Constraint.

package regalloc

import "example.com/sz/translator/internal/mir"

func (a *OnePass) lock(regs mir.RegSet) {
	a.locked |= regs
	a.taken |= regs
}

func (a *OnePass) unlock(regs mir.RegSet) {
	a.taken &^= regs & a.locked
	a.locked &^= regs
}

// definePhysical frees a register that an instruction names as its result.
func (a *OnePass) definePhysical(r mir.Reg) {
	if (a.taken &^ a.locked).Has(r) {
		a.vacate(r.Bit(), 0)
	}
	a.unlock(r.Bit())
	a.f.Clobbered |= r.Bit()
}

// rewriteFixed takes the instructions that name a register or have a Constraint.
func (a *OnePass) rewriteFixed(in *mir.Inst, traits mir.Traits) {
	if traits&(mir.Constrained|mir.Unwinds|mir.Tied) == mir.Constrained && in.Def|in.Use[0]|in.Use[1]|in.Use[2] == 0 {
		// A direct call, as a rule.
		a.constrain(in)
		*a.prepend() = *in
		a.mark()
		return
	}
	if traits&mir.Unwinds != 0 || in.Op == mir.BranchTargets {
		// Nothing may come between this and the instruction that it describes.
		if described := &a.code[a.index-1]; a.traits[described.Op]&mir.Constrained != 0 {
			a.vacate(a.fixedRegs(described), 0)
		}
	}
	result := in.Def
	switch {
	case traits&mir.Constrained != 0:
		result = a.constrain(in)
	case result.IsVirtual():
		result = a.spillResult(in.Def, 0)
		a.taken &^= result.Bit()
	}
	if in.Def.IsPhysical() {
		a.definePhysical(result)
	}
	if traits&mir.Tied != 0 {
		a.emitTied(in, traits, result)
		return
	}
	r0 := a.values[in.Use[0]].reg
	if r0 == 0 {
		r0 = a.allocate(in.Use[0], a.values[in.Use[1]].reg.Bit()|a.values[in.Use[2]].reg.Bit())
	}
	a.emitWithOperands(in, result, r0, in.Use[1])
}

// fixedRegs is those in which no value can live across a Constrained instruction.
func (a *OnePass) fixedRegs(in *mir.Inst) mir.RegSet {
	c := a.f.ConstraintOf(in)
	return c.Uses | c.Defs | c.Clobbers
}

// constrain empties the registers of an instruction's Constraint, and returns that of its Def.
func (a *OnePass) constrain(in *mir.Inst) (result mir.Reg) {
	c := a.f.ConstraintOf(in)
	result = in.Def
	if in.Def.IsVirtual() {
		named := c.Uses | c.Defs
		if wanted := a.values[in.Def].reg; wanted != 0 && named.Has(wanted) {
			a.addCopy(wanted, a.allocate(in.Def, named))
			a.taken &^= wanted.Bit()
		}
		result = a.spillResult(in.Def, named)
		a.taken &^= result.Bit()
	}
	if fixed := c.Uses | c.Defs | c.Clobbers; fixed&a.taken&^a.locked != 0 {
		a.vacate(fixed, result.Bit())
	}
	a.f.Clobbered |= c.Defs | c.Clobbers
	a.unlock(c.Defs)
	a.lock(c.Uses)
	return result
}

// emitTied emits a two-address instruction. Unless its first operand dies here, that is copied to the result.
func (a *OnePass) emitTied(in *mir.Inst, traits mir.Traits, result mir.Reg) {
	v0, v1 := in.Use[0], in.Use[1]
	if isCommutative(in, traits) && a.values[v1].reg == 0 && (a.values[v0].reg != 0 || a.isGlobal(v0)) {
		v0, v1 = v1, v0
	}
	if a.values[v0].reg == 0 {
		a.assign(v0, result)
		a.emitWithOperands(in, result, result, v1)
		return
	}
	// The other operands may take neither register.
	source := a.values[v0].reg % noOperand
	held := result.Bit() | source.Bit()&^a.locked
	a.locked |= held
	a.taken |= result.Bit()
	a.emitWithOperands(in, result, result, v1)
	a.locked &^= held
	a.taken &^= result.Bit()
	if source != 0 {
		a.addCopy(result, source)
	}
}

// rewriteCopy emits nothing if the source can simply be in the destination's register.
func (a *OnePass) rewriteCopy(in *mir.Inst) {
	to, from := in.Def, in.Use[0]
	switch {
	case !to.IsVirtual() && a.locked.Has(to):
		// An argument, as a rule.
		a.locked &^= to.Bit()
		a.taken &^= to.Bit()
		a.f.Clobbered |= to.Bit()
	case !to.IsVirtual():
		a.definePhysical(to)
	case a.values[to] == value{}:
		return
	case !from.IsVirtual():
		a.copyOut(to, from)
		return
	default:
		to = a.spillResult(to, 0)
		a.taken &^= to.Bit()
	}
	if !from.IsVirtual() {
		a.vacate(from.Bit(), to.Bit())
		a.lock(from.Bit())
	}
	a.mark()
	switch source := a.values[from].reg; {
	case source == to:
	case source != 0:
		a.addCopy(to, source)
	case a.machine.Allocatable[a.f.Classes[from]].Has(to):
		a.assign(from, to)
	default:
		a.addSlotAccess(mir.Reload, to, 0, a.slotOf(from).id(), a.f.Classes[from])
	}
}

// copyOut rewrites a copy from a physical register, which is locked from here up to its definition.
func (a *OnePass) copyOut(v, from mir.Reg) {
	r := a.values[v].reg
	if r != from && (a.taken &^ a.locked).Has(from) {
		a.vacate(from.Bit(), a.fixedBeforeCopies())
	}
	class := a.f.Classes[v]
	if r == 0 && (a.machine.Allocatable[class] | a.machine.Scratch[class].Bit()).Has(from) {
		a.spill(v, from)
		a.mark()
	} else {
		r = a.spillResult(v, from.Bit())
		a.taken &^= r.Bit()
		a.mark()
		if r != from {
			a.addCopy(r, from)
		}
	}
	a.lock(from.Bit())
}

// fixedBeforeCopies is the fixedRegs of the instruction whose results the current copy and its neighbours take.
func (a *OnePass) fixedBeforeCopies() mir.RegSet {
	for i := a.index - 1; i >= max(0, a.index-int(mir.FirstVirtual)); i-- {
		if in := &a.code[i]; a.traits[in.Op]&mir.Constrained != 0 {
			return a.fixedRegs(in)
		}
	}
	return 0
}
