// The last phase of Global emits the allocated code, block by block. For most instructions that is one
// look-up for each operand. An operand that is a split bundle needs more: it may have to be reloaded,
// rematerialized or read from its slot, and a result needs a register. cache.go finds those registers,
// and resolve.go emits each block's exit.

package regalloc

import (
	"example.com/sz/translator/internal/flow"
	"example.com/sz/translator/internal/mir"
)

func (a *Global) rewrite() {
	a.labelBlocks()
	a.registerCache.reset()
	for b := range uint32(len(a.graph.Blocks)) {
		block := &a.graph.Blocks[b]
		a.emitLabel(a.labels[b], block.Frequency)
		if !a.agreesWith(b) || a.innerReservations[b] != 0 {
			a.enterBlock(b)
		}
		start, exit := block.Start, a.exitOf(block)
		if a.input[start].IsLabel() {
			start++
		}
		a.position = 2 * block.Start
		if start <= exit && exit < block.Terminator {
			a.rewriteInsts(start, exit)
			a.spillBeforeExit(b)
			start = exit
		}
		if start < block.Terminator {
			a.rewriteInsts(start, block.Terminator)
		}
		a.leaveBlock(b)
	}
}

// exitOf is the instruction at which control may leave a block. A BranchTargets, or a terminator that
// Unwinds, only describes the instruction before it.
func (a *Global) exitOf(block *flow.Block) uint32 {
	if block.Terminator < block.End {
		op := a.input[block.Terminator].Op
		if op == mir.BranchTargets || a.machine.Traits[op]&mir.Unwinds != 0 {
			return block.Terminator - 1
		}
	}
	return block.Terminator
}

func (a *Global) emitLabel(label mir.LabelID, frequency float32) {
	in := a.f.Add(mir.Label, 0)
	in.SetLabel(label)
	in.SetFrequency(frequency)
}

// rewriteInsts emits the instructions [from, to), of which none is a label.
func (a *Global) rewriteInsts(from, to uint32) {
	f, assigned := a.f, a.assigned
	for i := from; i < to; i++ {
		in := &a.input[i]
		a.position = 2 * i
		def := assigned[in.Def]
		r0, r1 := assigned[in.Use[0]], assigned[in.Use[1]]
		r2 := assigned[in.Use[2]]
		if a.nextExpiry <= 2*i+1 {
			a.expireReservations()
		}
		if (def|r0|r1|r2)&isSplit != 0 {
			a.rewriteSplitInst(in)
			continue
		}
		if a.cached&^a.reserved&a.busy.at(2*i+1) != 0 {
			a.spillClobbered(0, 0)
			a.finishInst(0, 0)
		}
		if in.Op == mir.Copy {
			a.copyUnlessSame(mir.Reg(def), mir.Reg(r0))
			a.markOrigin(i)
			continue
		}
		if a.machine.Traits[in.Op]&mir.Tied != 0 && def != r0 {
			if def == r1 {
				r1 = r0 // it is commutative, or the two would interfere
			} else {
				a.emitCopy(mir.Reg(def), mir.Reg(r0))
			}
			r0 = def
		}
		a.markOrigin(i)
		out := f.Append(in)
		out.Def = mir.Reg(def)
		out.Use[0], out.Use[1] = mir.Reg(r0), mir.Reg(r1)
		out.Use[2] = mir.Reg(r2)
	}
}

// emit appends the current instruction with physical registers for its operands.
func (a *Global) emit(in *mir.Inst, def, r0, r1, r2 mir.Reg) *mir.Inst {
	a.markOrigin(a.position / 2)
	out := a.f.Append(in)
	out.Def = def
	out.Use[0], out.Use[1] = r0, r1
	out.Use[2] = r2
	return out
}

func (a *Global) copyUnlessSame(to, from mir.Reg) {
	if to != from {
		a.emitCopy(to, from)
	}
}

// rewriteSplitInst emits an instruction that has a split bundle among its operands.
func (a *Global) rewriteSplitInst(in *mir.Inst) {
	for _, use := range &in.Use {
		if a.assigned[use] == isSplit {
			a.moveToReserved(a.root(use))
		}
	}
	// def is the result's register, or zero until it has one. splitDef is its bundle, if that is split.
	def := mir.Reg(a.assigned[in.Def])
	var splitDef mir.Reg
	if def == isSplit {
		splitDef = a.root(in.Def)
		def = a.reservedForResult(splitDef)
		b := &a.bundles[splitDef]
		if b.flags&isHoisted != 0 || def == 0 && in.Rematerializable && b.constant != 0 {
			return // it is rematerialized where it is needed
		}
	}
	if in.Op == mir.Copy {
		a.rewriteSplitCopy(in, def, splitDef)
		return
	}

	traits := a.machine.Traits[in.Op]
	tied := traits&mir.Tied != 0
	v0, v1 := in.Use[0], in.Use[1]
	v2 := in.Use[2]
	if isCommutative(in, traits) && a.isInResult(v1, def, splitDef) {
		v0, v1 = v1, v0
	}
	if tied && a.cached.Has(def) && a.regOf(v0) != def && !a.reserved.Has(def) {
		a.evict(def, a.position)
	}
	a.pinned = a.regOf(v0).Bit() | a.regOf(v1).Bit() | a.regOf(v2).Bit()
	a.fixed = def.Bit()
	if tied {
		a.pinned |= def.Bit()
	}
	if traits&mir.Constrained != 0 {
		constraint := a.f.ConstraintOf(in)
		a.fixed |= constraint.Uses | constraint.Defs | constraint.Clobbers
	}

	var r0, r1 mir.Reg
	// folded is set if the instruction reads v1 straight from the stack.
	var folded *bundle
	if in.Mode == mir.NoMemory && v1 != 0 && v1 != v0 && a.regOf(v1) == 0 && a.canFoldReload(v1, traits) {
		folded = &a.bundles[a.root(v1)]
	} else {
		r1 = a.load(v1)
	}
	r2 := a.load(v2)
	if !tied {
		r0 = a.load(v0)
	}
	if splitDef != 0 && def == 0 {
		def = a.allocateResult(splitDef, v0, tied)
	}
	a.spillClobbered(splitDef, def)
	if tied {
		a.loadInto(def, v0)
		r0 = def
	}
	out := a.emit(in, def, r0, r1, r2)
	if folded != nil {
		out.Mode = mir.AtSlot
		out.SetSlot(a.slotOf(folded))
	}
	a.finishInst(splitDef, def)
}

// isInResult reports whether an operand is already where the result goes, and so is the one to overwrite.
func (a *Global) isInResult(v, def, splitDef mir.Reg) bool {
	if def != 0 {
		return a.regOf(v) == def
	}
	return a.root(v) == splitDef
}

// canFoldReload reports whether an instruction with these traits can read v from its slot.
func (a *Global) canFoldReload(v mir.Reg, traits mir.Traits) bool {
	b := &a.bundles[a.root(v)]
	if b.constant != 0 {
		return false
	}
	return traits&mir.TakesMemory != 0 || traits&mir.TakesVector != 0 && b.class == mir.Vector && a.f.AlignsVectors
}

// rewriteSplitCopy is rewriteSplitInst for a Copy.
func (a *Global) rewriteSplitCopy(in *mir.Inst, def, splitDef mir.Reg) {
	source := in.Use[0]
	from := a.regOf(source)
	a.pinned = from.Bit()
	a.fixed = 0
	switch {
	case splitDef != 0 && source.IsVirtual() && a.root(source) == splitDef:
		// The copy was coalesced.
		a.spillClobbered(0, 0)
		splitDef = 0
	case def == 0 && from != 0 && !a.canTakeOver(splitDef, from):
		// Spill straight from the source's register.
		b := &a.bundles[splitDef]
		a.spillClobbered(splitDef, 0)
		a.uncache(b)
		a.emitSpill(a.slotOf(b), from, b.class)
		splitDef = 0
	default:
		if def == 0 {
			def = a.allocateResult(splitDef, source, true)
		}
		a.spillClobbered(splitDef, def)
		a.loadInto(def, source)
	}
	a.markOrigin(a.position / 2)
	a.finishInst(splitDef, def)
}

// canTakeOver reports whether a split bundle can stay in r after the current instruction.
func (a *Global) canTakeOver(v, r mir.Reg) bool {
	return (a.usable(a.bundles[v].class) &^ (a.busy.at(a.position+1) | a.cached)).Has(r)
}
