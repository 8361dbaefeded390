// This file keeps track of which of OnePass's values are in which registers and slots.

package regalloc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (a *OnePass) lock(r mir.Reg) { a.locked |= r.Bit() }

// clobber moves or spills the live values out of registers that are about to be overwritten. The
// current instruction can still read them there.
func (a *OnePass) clobber(regs, pinned mir.RegSet) {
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
		to := free.First()
		a.release(r)
		a.emitCopy(to, r)
		a.assign(v, to)
		a.dirty |= to.Bit()
	}
}

// allocate finds a register for v, and evicts another value if it must.
func (a *OnePass) allocate(v mir.Reg, avoid mir.RegSet) mir.Reg {
	value := &a.values[v]
	usable := a.machine.Allocatable[a.f.Classes[v]] &^ (a.locked | avoid)
	free := usable &^ a.occupied
	preferred := free &^ a.machine.CalleeSaved
	switch {
	case value.crossesCall && !value.isGlobal && free&a.machine.CalleeSaved != 0:
		preferred = free & a.machine.CalleeSaved
	case free.Has(mir.Reg(value.hint)):
		return mir.Reg(value.hint)
	case preferred == 0:
		// A callee-saved register that the prologue saves already costs nothing more.
		preferred = free & a.f.Clobbered
	}
	if preferred != 0 {
		return preferred.First()
	}
	// Evicting a clean value is cheapest, then saving one more register, and then spilling.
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

// load returns a register that holds v. If that takes a reload, it adds the register to pinned.
func (a *OnePass) load(v mir.Reg, pinned *mir.RegSet) mir.Reg {
	r := a.values[v].register()
	if r == 0 {
		r = a.allocate(v, *pinned)
		*pinned |= r.Bit()
		a.emitReload(r, a.slotOf(v).id(), a.f.Classes[v])
		a.assign(v, r)
	}
	a.lastUsed[r] = a.position
	return r
}

// loadInto emits a copy or a reload of v into r.
func (a *OnePass) loadInto(r, v mir.Reg) {
	if from := mir.Reg(a.values[v].reg); from != 0 {
		a.emitCopy(r, from)
	} else {
		a.emitReload(r, a.slotOf(v).id(), a.f.Classes[v])
	}
}

// define records that v has just been computed in r, and spills it if it is global.
func (a *OnePass) define(v, r mir.Reg) {
	value := &a.values[v]
	a.f.Clobbered |= r.Bit()
	if value.lastUse == 0 {
		return
	}
	r %= mir.FirstVirtual
	value.reg = uint8(r)
	a.holder[r] = v
	a.lastUsed[r] = a.position
	a.occupied |= r.Bit()
	if value.isGlobal {
		a.spill(v, r)
	} else {
		a.dirty |= r.Bit()
	}
}

func (a *OnePass) spill(v, r mir.Reg) { a.emitSpill(a.slotOf(v).id(), r, a.f.Classes[v]) }

func (a *OnePass) assign(v, r mir.Reg) {
	a.holder[r] = v
	a.values[v].reg = uint8(r)
	a.lastUsed[r] = a.position
	a.occupied |= r.Bit()
	a.f.Clobbered |= r.Bit()
}

// release empties a register without spilling it.
func (a *OnePass) release(r mir.Reg) {
	a.values[a.holder[r]].reg = 0
	a.occupied &^= r.Bit()
	a.dirty &^= r.Bit()
}

func (a *OnePass) evict(r mir.Reg) {
	if a.dirty.Has(r) {
		a.spill(a.holder[r], r)
	}
	a.release(r)
}

// freeIfDead frees the register and the slot of v, if the current instruction is its last use.
func (a *OnePass) freeIfDead(v mir.Reg) {
	if a.values[v].lastUse <= a.position {
		a.free(v)
	}
}

// releaseIfDead is freeIfDead for just the register. It has no branch, which would often be mispredicted.
func (a *OnePass) releaseIfDead(v *value) {
	kept := v.reg
	if v.lastUse <= a.position {
		kept = 0
	}
	released := mir.Reg(v.reg ^ kept).Bit()
	v.reg = kept
	a.occupied &^= released
	a.dirty &^= released
}

func (a *OnePass) free(v mir.Reg) {
	value := &a.values[v]
	a.occupied &^= value.register().Bit()
	a.dirty &^= value.register().Bit()
	value.reg = 0
	// No slot is reused in a function that calls setjmp: after a longjmp, earlier code reads it again.
	if value.slot != 0 && !value.isGlobal && !a.f.ReturnsTwice {
		class := a.f.Classes[v]
		a.freeSlots[class] = append(a.freeSlots[class], value.slot)
		value.slot = 0
	}
}

// slotOf gives v a slot if it has none. A global value never shares one.
func (a *OnePass) slotOf(v mir.Reg) lazySlot {
	value := &a.values[v]
	if value.slot != 0 {
		return value.slot
	}
	class := a.f.Classes[v]
	if free := a.freeSlots[class]; len(free) > 0 && !value.isGlobal {
		value.slot = free[len(free)-1]
		a.freeSlots[class] = free[:len(free)-1]
	} else {
		value.slot = a.newSlot(class)
	}
	return value.slot
}
