package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// scan writes the allocated code.
func (a *Global) scan() {
	g := a.graph
	a.labels = arena.Remake(a.labels, len(g.Blocks))
	for b := range uint32(len(g.Blocks)) {
		// The label that cannot be changed goes to the moves of the one edge that uses it.
		if first := &a.input[g.Blocks[b].Start]; first.IsLabel() && (!g.Blocks[b].HasFixedLabel || a.isBarred(b)) {
			a.labels[b] = first.Label()
		} else {
			a.labels[b] = a.f.NewLabel()
		}
	}
	a.held, a.dirty, a.planned, a.lazy, a.spare, a.borrowed = 0, 0, 0, 0, [len(a.spare)]mir.SlotID{}, a.borrowed[:0]
	for b := range uint32(len(g.Blocks)) {
		block := &g.Blocks[b]
		a.emitLabel(a.labels[b], block.Frequency)
		a.enterBlock(b)
		// last is the instruction that may leave the block. What must be stored is stored before it.
		last := block.Terminator
		if last < block.End && (a.input[last].Op == mir.BranchTargets || a.machine.Traits[a.input[last].Op]&mir.Unwinds != 0) {
			last--
		}
		for i := block.Start; i < block.Terminator; i++ {
			if i == last {
				a.storeBeforeLeaving(b)
			}
			a.instruction(i)
		}
		a.leaveBlock(b)
	}
}

func (a *Global) emitLabel(label mir.LabelID, frequency float32) {
	in := a.f.Add(mir.Label, 0)
	in.SetLabel(label)
	in.SetFrequency(frequency)
}

func (a *Global) instruction(i uint32) {
	in := &a.input[i]
	a.position = 2 * i
	if a.planned != 0 && a.nextExpiry <= a.position+1 {
		a.expirePlans()
	}
	homes := a.homes
	def, r0, r1, r2 := homes[in.Def], homes[in.Use[0]], homes[in.Use[1]], homes[in.Use[2]]
	if (def|r0|r1|r2)&isSplit != 0 {
		a.withSplit(in)
		return
	}
	if a.held != 0 {
		a.evictOverwritten(0, 0)
		a.finish(0, 0)
	}
	switch traits := a.machine.Traits[in.Op]; {
	case in.IsLabel():
		return
	case in.Op == mir.Copy:
		a.move(mir.Reg(def), mir.Reg(r0))
		a.markOrigin(i)
		return
	case traits&mir.Tied == 0 || def == r0:
	case def == r1:
		r0, r1 = r1, r0
	default:
		a.emitCopy(mir.Reg(def), mir.Reg(r0))
		r0 = def
	}
	a.emit(in, mir.Reg(def), mir.Reg(r0), mir.Reg(r1), mir.Reg(r2))
}

func (a *Global) emit(in *mir.Inst, def, r0, r1, r2 mir.Reg) *mir.Inst {
	a.markOrigin(a.position / 2)
	a.f.Insts = append(a.f.Insts, *in)
	out := &a.f.Insts[len(a.f.Insts)-1]
	out.Def, out.Use[0], out.Use[1], out.Use[2] = def, r0, r1, r2
	return out
}

func (a *Global) move(to, from mir.Reg) {
	if to != from {
		a.emitCopy(to, from)
	}
}

// withSplit writes an instruction that has a split bundle among its operands.
func (a *Global) withSplit(in *mir.Inst) {
	traits, v := a.machine.Traits[in.Op], in.Use
	for _, use := range &v {
		if a.homes[use] == isSplit {
			a.startPlan(a.root(use))
		}
	}
	def, defBundle := mir.Reg(a.homes[in.Def]), mir.Reg(0)
	if def == isSplit {
		defBundle = a.root(in.Def)
		def = a.plannedFor(defBundle)
		if def == 0 && in.Rematerializable && a.bundles[defBundle].constant != 0 ||
			a.bundles[defBundle].flags&isHoisted != 0 {
			return
		}
	}
	if in.Op == mir.Copy {
		a.copySplit(in, def, defBundle)
		return
	}
	tied := traits&mir.Tied != 0
	if traits&mir.Commutes != 0 && in.Mode == mir.NoMemory && a.prefersSwap(def, defBundle, v[0], v[1]) {
		v[0], v[1] = v[1], v[0]
	}
	if tied && a.held.Has(def) && a.whereIs(v[0]) != def && !a.planned.Has(def) {
		a.evict(def, a.position)
	}
	a.pinned = a.whereIs(v[0]).Bit() | a.whereIs(v[1]).Bit() | a.whereIs(v[2]).Bit()
	a.named = def.Bit()
	if tied {
		a.pinned |= def.Bit()
	}
	if traits&mir.Constrained != 0 {
		constraint := a.f.ConstraintOf(in)
		a.named |= constraint.Uses | constraint.Defs | constraint.Clobbers
	}
	var r [3]mir.Reg
	var inSlot *bundle
	if in.Mode == mir.NoMemory && a.whereIs(v[1]) == 0 && v[1] != 0 && v[1] != v[0] && a.canReadSlot(v[1], traits) {
		inSlot = &a.bundles[a.root(v[1])]
	} else {
		r[1] = a.load(v[1])
	}
	r[2] = a.load(v[2])
	if !tied {
		r[0] = a.load(v[0])
	}
	if defBundle != 0 && def == 0 {
		def = a.registerForResult(defBundle, v[0], tied)
	}
	a.evictOverwritten(defBundle, def)
	if tied {
		a.fetch(def, v[0])
		r[0] = def
	}
	if out := a.emit(in, def, r[0], r[1], r[2]); inSlot != nil {
		out.Mode = mir.AtSlot
		out.SetSlot(a.slotOf(inSlot))
	}
	a.finish(defBundle, def)
}

// prefersSwap reports whether the second operand is the better one to overwrite.
func (a *Global) prefersSwap(def, defBundle, first, second mir.Reg) bool {
	if def != 0 {
		return a.whereIs(second) == def
	}
	return a.root(second) == defBundle
}

func (a *Global) canReadSlot(v mir.Reg, traits mir.Traits) bool {
	b := &a.bundles[a.root(v)]
	return b.constant == 0 && (traits&mir.TakesMemory != 0 || traits&mir.TakesVector != 0 && b.class == mir.Vector && a.f.AlignsVectors)
}

func (a *Global) copySplit(in *mir.Inst, def, defBundle mir.Reg) {
	source := in.Use[0]
	a.pinned, a.named = a.whereIs(source).Bit(), 0
	switch from := a.whereIs(source); {
	case defBundle != 0 && source.IsVirtual() && a.root(source) == defBundle:
		defBundle = 0
		a.evictOverwritten(0, 0)
	case def == 0 && from != 0 && (a.busy.at(a.position+1).Has(from) || !a.usable(a.bundles[defBundle].class).Has(from) || a.held.Has(from)):
		b := &a.bundles[defBundle]
		a.evictOverwritten(defBundle, 0)
		a.forget(b)
		a.emitSpill(a.slotOf(b), from, b.class)
		defBundle = 0
	default:
		if def == 0 {
			def = a.registerForResult(defBundle, source, true)
		}
		a.evictOverwritten(defBundle, def)
		a.fetch(def, source)
	}
	a.markOrigin(a.position / 2)
	a.finish(defBundle, def)
}
