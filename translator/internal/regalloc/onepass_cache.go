// This file keeps track of which of OnePass's values are in which registers and slots.

package regalloc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// isGlobal reports whether v comes from another EBB, and so will be in its slot whatever this one does.
func (a *OnePass) isGlobal(v mir.Reg) bool {
	if a.isPhi(v) {
		return a.phis[v].entry != a.ebb.Label+1 || a.phis[v].arrivesIn == inSlot
	}
	return v < a.ebb.FirstReg
}

// allocate gives v a register that is not in avoid. It evicts another value if it must.
func (a *OnePass) allocate(v mir.Reg, avoid mir.RegSet) mir.Reg {
	class := a.f.Classes[v]
	free := a.volatile[class] &^ (a.taken | avoid)
	if free == 0 {
		free = a.makeRoom(class, avoid).Bit()
	}
	r := free.First()
	if int(v) < len(a.phis) && free.Has(mir.Reg(a.phis[v].arrivesIn)) {
		r = mir.Reg(a.phis[v].arrivesIn)
	}
	a.assign(v, r)
	return r
}

// makeRoom finds a register when no volatile one is free. Cheapest is one that the prologue saves already, then that
// of a value which has a slot anyway, then saving one more, and then spilling.
func (a *OnePass) makeRoom(class mir.RegClass, avoid mir.RegSet) mir.Reg {
	usable := a.machine.Allocatable[class] &^ (a.locked | avoid)
	free := usable &^ a.taken
	if free&a.f.Clobbered != 0 {
		return (free & a.f.Clobbered).First()
	}
	// Of those, the oldest value would hold its register for longest.
	const needsSpill = 1 << 32
	victim, least := mir.Reg(0), uint64(2*needsSpill)
	for r := range (usable & a.taken).All {
		v := a.holder[r%mir.FirstVirtual]
		cost := uint64(v)
		if v >= a.ebb.FirstReg && a.values[v].slot == 0 {
			cost += needsSpill
		}
		if cost < least {
			victim, least = r, cost
		}
	}
	switch {
	case free != 0 && least >= needsSpill:
		return free.First()
	case victim == 0:
		ir.FailUnsupported("inline asm that leaves no register free")
	}
	a.evict(victim)
	return victim
}

func (a *OnePass) assign(v, r mir.Reg) {
	a.values[v].reg = r
	a.holder[r%mir.FirstVirtual] = v
	a.taken |= r.Bit()
	a.f.Clobbered |= r.Bit()
}

// evict frees a register for the code before this point, by reloading its value here.
func (a *OnePass) evict(r mir.Reg) {
	v := a.holder[r%mir.FirstVirtual]
	a.values[v].reg = 0
	a.taken &^= r.Bit()
	a.addSlotAccess(mir.Reload, r, 0, a.slotOf(v).id(), a.f.Classes[v])
}

// vacate is evict for several registers. To spare a value a spill, it moves it to a register that is not in avoid.
func (a *OnePass) vacate(regs, avoid mir.RegSet) {
	for r := range (regs & a.taken &^ a.locked).All {
		v := a.holder[r%mir.FirstVirtual]
		class := a.f.Classes[v]
		free := a.machine.Allocatable[class] &^ (a.taken | regs | avoid)
		if free == 0 || a.values[v].slot != 0 || a.isGlobal(v) {
			a.evict(r)
			continue
		}
		if cheap := free & (a.volatile[class] | a.f.Clobbered); cheap != 0 {
			free = cheap
		}
		a.addCopy(r, free.First())
		a.assign(v, free.First())
		a.taken &^= r.Bit()
	}
}

// spillResult returns the register in which v is defined, and spills it from there if it has a slot. One that has no
// register yet gets one that is not in avoid.
func (a *OnePass) spillResult(v mir.Reg, avoid mir.RegSet) mir.Reg {
	r := a.values[v].reg
	if r == 0 {
		r = a.allocate(v, avoid)
	}
	a.spill(v, r)
	return r
}

// spill stores v from a register at its definition, if it has a slot. Earlier code may then use the slot.
func (a *OnePass) spill(v, r mir.Reg) {
	slot := a.values[v].slot
	if slot == 0 {
		return
	}
	class := a.f.Classes[v]
	a.addSlotAccess(mir.Spill, 0, r, slot.id(), class)
	if a.isShared[slot.id()] {
		a.freeSlots[class] = append(a.freeSlots[class], slot)
	}
}

// slotOf gives v a slot if it has none.
func (a *OnePass) slotOf(v mir.Reg) lazySlot {
	if a.values[v].slot == 0 {
		a.findSlot(v)
	}
	return a.values[v].slot
}

// findSlot shares slots among the values that live within one EBB. It does not in a function that calls setjmp: after
// a longjmp, earlier code reads them again.
func (a *OnePass) findSlot(v mir.Reg) {
	class := a.f.Classes[v]
	mayShare := v >= a.ebb.FirstReg && !a.isPhi(v) && !a.f.ReturnsTwice
	if free := a.freeSlots[class]; mayShare && len(free) > 0 {
		a.values[v].slot = free[len(free)-1]
		a.freeSlots[class] = free[:len(free)-1]
		return
	}
	a.values[v].slot = a.newSlot(class)
	a.isShared = append(a.isShared, mayShare)
}
