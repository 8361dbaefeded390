package regalloc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// OnePass, the allocator of -Om1, makes a single walk from the first instruction to the last. Its
// unit is the extended basic block (EBB): the code from one label to the next, which control enters only
// at the top but may leave anywhere. Within an EBB, registers are a cache of values. A value that
// another EBB uses is global: it has a stack slot of its own, written where it is defined, so every EBB
// starts with only its phis in registers, and no edge needs repair. Any other value touches the
// stack only if it is evicted.
type OnePass struct {
	rewriter
	values []value
	// position is one more than the index of the instruction at hand.
	position uint32

	holder   [mir.FirstVirtual]mir.Reg
	lastUsed [mir.FirstVirtual]uint32
	// occupied registers have a holder, and dirty ones its only copy. Locked ones are on their way
	// into or out of a constrained instruction.
	occupied, dirty, locked mir.RegSet

	phiPlaces
	sequencer
	freeSlots [mir.NumClasses][]mir.SlotID
	// parking is the slot that breaks cycles among the moves of an edge, or zero.
	parking location
}

// Reserve makes room for the code of so many values of the IR.
func (a *OnePass) Reserve(values int) { a.values = make([]value, 0, 2*values) }

// Run rewrites f to use physical registers and stack slots.
func (a *OnePass) Run(f *mir.Func, machine *mir.Machine) {
	a.f, a.machine = f, machine
	a.occupied, a.dirty, a.locked, a.parking = 0, 0, 0, 0
	for class := range a.freeSlots {
		a.freeSlots[class] = a.freeSlots[class][:0]
	}
	a.scan()
	a.input = f.Rewrite()
	for i := range a.input {
		a.position = uint32(i + 1)
		switch in := &a.input[i]; in.Op {
		case mir.Nop:
		case mir.Label:
			f.Insts = append(f.Insts, *in)
			a.startEBB(in.Label())
		case mir.LocalLabel:
			f.Insts = append(f.Insts, *in)
		case mir.Edge:
			a.edge(in)
		case mir.Copy:
			a.copy(in)
			a.markOrigin(uint32(i))
		default:
			a.instruction(in)
		}
	}
}

func (a *OnePass) instruction(in *mir.Inst) {
	traits, values := a.machine.Traits[in.Op], a.values
	v0, v1, v2 := in.Use[0], in.Use[1], in.Use[2]
	if traits&mir.Commutes != 0 && in.Mode == mir.NoMemory && !a.canTakeOver(v0) && a.canTakeOver(v1) {
		v0, v1 = v1, v0
	}
	// Physical registers and the absence of one have entries too, which never get a register.
	pinned := mir.Reg(values[v0].reg).Bit() | mir.Reg(values[v1].reg).Bit() | mir.Reg(values[v2].reg).Bit()
	r0, r1, r2, def := v0, v1, v2, in.Def
	var slot mir.SlotID
	if v1.IsVirtual() {
		if traits&mir.TakesMemory != 0 && in.Mode == mir.NoMemory && values[v1].reg == 0 {
			r1, slot = 0, a.slotOf(v1)+1
		} else {
			r1 = a.load(v1, &pinned)
		}
	}
	if v2.IsVirtual() {
		r2 = a.load(v2, &pinned)
	}
	if traits&mir.Tied != 0 {
		r0 = a.tie(def, v0, pinned)
	} else if v0.IsVirtual() {
		r0 = a.load(v0, &pinned)
	}
	// An operand read from its slot keeps it until the evictions below are done.
	a.retire(v0)
	if slot == 0 {
		a.retire(v1)
	}
	a.retire(v2)
	if traits&mir.Constrained != 0 {
		constraint := a.f.ConstraintOf(in)
		a.vacate(constraint.Defs|constraint.Clobbers, pinned)
		a.locked = a.locked&^constraint.Uses | constraint.Defs
	}
	result := def
	switch {
	case traits&mir.Tied != 0:
		result = r0
	case def.IsVirtual():
		result = a.pick(def, 0)
	case def != 0:
		a.claim(def, pinned)
	}
	a.markOrigin(a.position - 1)
	a.f.Insts = append(a.f.Insts, *in)
	out := &a.f.Insts[len(a.f.Insts)-1]
	out.Def, out.Use[0], out.Use[1], out.Use[2] = result, r0, r1, r2
	if slot != 0 {
		out.Mode = mir.AtSlot
		out.SetSlot(slot - 1)
		a.retire(v1)
	}
	if def.IsVirtual() {
		a.define(def, result)
	}
}

// canTakeOver reports whether an instruction may overwrite the register that v is in.
func (a *OnePass) canTakeOver(v mir.Reg) bool {
	value := &a.values[v]
	return value.reg != 0 && value.last <= a.position && !a.locked.Has(mir.Reg(value.reg))
}

// tie gives a register that holds v, for def to overwrite.
func (a *OnePass) tie(def, v mir.Reg, pinned mir.RegSet) mir.Reg {
	if a.canTakeOver(v) {
		return mir.Reg(a.values[v].reg)
	}
	r := a.pick(def, pinned|mir.Reg(a.values[v].reg).Bit())
	a.fetch(r, v)
	return r
}

func (a *OnePass) copy(in *mir.Inst) {
	to, from := in.Def, in.Use[0]
	switch {
	case !to.IsVirtual():
		if mir.Reg(a.values[from].reg) != to {
			a.claim(to, 0)
			a.fetch(to, from)
		}
		a.lock(to)
		a.retire(from)
	case from.IsVirtual():
		r := a.tie(to, from, 0)
		a.retire(from)
		a.define(to, r)
	default:
		r := from
		if value := &a.values[to]; value.last != 0 && (!a.machine.Allocatable[a.f.Classes[to]].Has(from) || a.wantsCalleeSaved(value)) {
			r = a.pick(to, 0)
			a.emitCopy(r, from)
		}
		a.locked &^= from.Bit()
		a.define(to, r)
	}
}

func (a *OnePass) wantsCalleeSaved(v *value) bool {
	return v.crossesCall && !v.global && a.machine.CalleeSaved&^(a.occupied|a.locked) != 0
}

// claim empties a physical register that an instruction sets by name, and keeps it for its reader.
func (a *OnePass) claim(r mir.Reg, pinned mir.RegSet) {
	a.vacate(r.Bit(), pinned)
	a.lock(r)
}

func (a *OnePass) lock(r mir.Reg) { a.locked |= r.Bit() }

// vacate saves what lives on from registers that are about to be overwritten. They stay readable.
func (a *OnePass) vacate(regs, pinned mir.RegSet) {
	a.f.Clobbered |= regs
	for r := range (regs & a.occupied).All {
		v := a.holder[r]
		free := a.machine.Allocatable[a.f.Classes[v]] &^ (a.occupied | a.locked | pinned | regs)
		if a.values[v].crossesCall {
			free &= a.machine.CalleeSaved
		}
		if !a.dirty.Has(r) || free == 0 {
			a.evict(r)
			continue
		}
		a.release(r)
		a.emitCopy(free.First(), r)
		a.assign(v, free.First())
		a.dirty |= free.First().Bit()
	}
}

// pick finds a register for v, evicting another value if it must.
func (a *OnePass) pick(v mir.Reg, avoid mir.RegSet) mir.Reg {
	value := &a.values[v]
	usable := a.machine.Allocatable[a.f.Classes[v]] &^ (a.locked | avoid)
	free := usable &^ a.occupied
	preferred := free &^ a.machine.CalleeSaved
	switch {
	case value.crossesCall && !value.global && free&a.machine.CalleeSaved != 0:
		preferred = free & a.machine.CalleeSaved
	case free.Has(mir.Reg(value.hint)):
		return mir.Reg(value.hint)
	case preferred == 0:
		// One that the prologue saves already costs nothing more.
		preferred = free & a.f.Clobbered
	}
	if preferred != 0 {
		return preferred.First()
	}
	victims := usable & a.occupied &^ a.dirty
	if victims == 0 {
		if free != 0 {
			return free.First()
		}
		victims = usable
	}
	if victims == 0 {
		ir.FailUnsupported("inline asm that leaves no register free")
	}
	oldest := victims.First()
	for r := range victims.All {
		if a.lastUsed[r] < a.lastUsed[oldest] {
			oldest = r
		}
	}
	a.evict(oldest)
	return oldest
}

// load gives a register that holds v, and pins it.
func (a *OnePass) load(v mir.Reg, pinned *mir.RegSet) mir.Reg {
	r := mir.Reg(a.values[v].reg)
	if r == 0 {
		r = a.pick(v, *pinned)
		*pinned |= r.Bit()
		a.fetch(r, v)
		a.assign(v, r)
	}
	a.lastUsed[r] = a.position
	return r
}

// fetch emits a copy of v, from wherever it is, to r.
func (a *OnePass) fetch(r, v mir.Reg) {
	if from := mir.Reg(a.values[v].reg); from != 0 {
		a.emitCopy(r, from)
	} else {
		a.emitReload(r, a.slotOf(v), a.f.Classes[v])
	}
}

func (a *OnePass) define(v, r mir.Reg) {
	value := &a.values[v]
	a.f.Clobbered |= r.Bit()
	if value.last == 0 {
		return
	}
	a.assign(v, r)
	if value.global {
		a.emitSpill(a.slotOf(v), r, a.f.Classes[v])
	} else {
		a.dirty |= r.Bit()
	}
}

func (a *OnePass) assign(v, r mir.Reg) {
	a.holder[r], a.values[v].reg, a.lastUsed[r] = v, uint8(r), a.position
	a.occupied |= r.Bit()
	a.f.Clobbered |= r.Bit()
}

func (a *OnePass) release(r mir.Reg) {
	a.values[a.holder[r]].reg = 0
	a.occupied &^= r.Bit()
	a.dirty &^= r.Bit()
}

func (a *OnePass) evict(r mir.Reg) {
	if v := a.holder[r]; a.dirty.Has(r) {
		a.emitSpill(a.slotOf(v), r, a.f.Classes[v])
	}
	a.release(r)
}

// retire frees what v takes, if this was its last use.
func (a *OnePass) retire(v mir.Reg) {
	if v.IsVirtual() && a.values[v].last <= a.position {
		a.free(v)
	}
}

func (a *OnePass) free(v mir.Reg) {
	value := &a.values[v]
	if value.reg != 0 {
		a.release(mir.Reg(value.reg))
	}
	// After a longjmp, code runs again that counts on its slots being as it left them.
	if value.slot != 0 && !value.global && !a.f.ReturnsTwice {
		class := a.f.Classes[v]
		a.freeSlots[class] = append(a.freeSlots[class], value.slot)
		value.slot = 0
	}
}

func (a *OnePass) slotOf(v mir.Reg) mir.SlotID {
	value, class := &a.values[v], a.f.Classes[v]
	if value.slot == 0 {
		if free := a.freeSlots[class]; len(free) > 0 && !value.global {
			value.slot, a.freeSlots[class] = free[len(free)-1], free[:len(free)-1]
		} else {
			value.slot = a.newSlot(class) + 1
		}
	}
	return value.slot - 1
}
