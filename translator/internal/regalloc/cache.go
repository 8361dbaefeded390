package regalloc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// scanState is where the split bundles are, at the instruction at hand.
type scanState struct {
	// homes is by register: the one that it has for life, or isSplit.
	homes []uint8
	// labels is by block: where edges to it go. stubAt is where those from the BranchTargets at hand do.
	labels, stubAt []mir.LabelID
	position       uint32

	// held registers have a split bundle in them, and dirty ones its only copy. A planned one
	// keeps it until a position; any other, until the register is needed.
	held, dirty, planned, lazy mir.RegSet
	holder                     [mir.FirstVirtual]mir.Reg
	until, lastUsed            [mir.FirstVirtual]uint32
	nextExpiry                 uint32
	// doomed registers lose their bundles once the instruction has read them.
	doomed mir.RegSet

	// The instruction reads the pinned registers, and has other business with the named ones.
	pinned, named mir.RegSet
	// borrowed registers are in the spare slots for the length of one instruction.
	borrowed []borrowing
	spare    [5]mir.SlotID
}

type borrowing struct {
	reg   mir.Reg
	class mir.RegClass
}

// lookahead is how many positions are searched for the register that stays free longest.
const lookahead = 48

func (a *Global) enterBlock(b uint32) {
	for r := range a.held.All {
		a.release(r)
	}
	a.nextExpiry = ^uint32(0)
	for i := a.firstTail[b]; i != 0; i = a.plans[i].next {
		a.bundles[a.plans[i].bundle].plan = i
	}
	for i := a.firstPlan[b]; i != 0; i = a.plans[i].next {
		p := &a.plans[i]
		a.hold(p.bundle, mir.Reg(p.reg))
		if p.to != 0 {
			a.follow(p)
		}
		if p.dirty {
			a.dirty |= mir.Reg(p.reg).Bit()
		}
	}
}

func (a *Global) hold(v, r mir.Reg) {
	a.holder[r], a.bundles[v].at, a.lastUsed[r] = v, uint8(r), a.position
	a.held |= r.Bit()
}

func (a *Global) follow(p *plan) {
	r := mir.Reg(p.reg)
	a.planned, a.until[r], a.nextExpiry = a.planned|r.Bit(), p.to, min(a.nextExpiry, p.to)
	if p.lazy {
		a.lazy |= r.Bit()
	}
}

func (a *Global) expirePlans() {
	a.nextExpiry = ^uint32(0)
	for r := range a.planned.All {
		if a.until[r] <= a.position+1 {
			a.planned &^= r.Bit()
		} else {
			a.nextExpiry = min(a.nextExpiry, a.until[r])
		}
	}
}

// tailAt is the plan for the end of the block that a bundle has at a position, or nil.
func (a *Global) tailAt(v mir.Reg, position uint32) *plan {
	if p := &a.plans[a.bundles[v].plan]; p.from <= position && position < p.to {
		return p
	}
	return nil
}

// startPlan brings a bundle that is about to be read into its planned register.
func (a *Global) startPlan(v mir.Reg) {
	p, b := a.tailAt(v, a.position), &a.bundles[v]
	if p == nil {
		return
	}
	if r, old := mir.Reg(p.reg), mir.Reg(b.at); r != old {
		if a.held.Has(r) {
			a.evict(r, a.position)
		}
		a.fetch(r, v)
		if a.dirty.Has(old) {
			a.dirty |= r.Bit()
		}
		a.forget(b)
		a.hold(v, r)
	}
	if p.to > a.position+1 {
		a.follow(p)
	}
}

// plannedFor is the register that a plan has for a new value of a bundle, or zero.
func (a *Global) plannedFor(v mir.Reg) mir.Reg {
	if r := mir.Reg(a.bundles[v].at); a.planned.Has(r) {
		return r
	}
	if p := a.tailAt(v, a.position+1); p != nil {
		return mir.Reg(p.reg)
	}
	return 0
}

// whereIs is the register that holds v, or zero.
func (a *Global) whereIs(v mir.Reg) mir.Reg {
	if a.homes[v] != isSplit {
		return mir.Reg(a.homes[v])
	}
	return mir.Reg(a.bundles[a.root(v)].at)
}

// fetch emits what brings v to a register.
func (a *Global) fetch(to, v mir.Reg) {
	if from := a.whereIs(v); from != 0 {
		a.move(to, from)
	} else if b := &a.bundles[a.root(v)]; b.constant != 0 {
		a.remake(to, b.constant)
	} else {
		a.emitReload(to, a.slotOf(b), b.class)
	}
}

// load gives a register that holds v, and pins it.
func (a *Global) load(v mir.Reg) mir.Reg {
	r := a.whereIs(v)
	if r != 0 || v == 0 {
		a.lastUsed[r] = a.position
		return r
	}
	v = a.root(v)
	r, isBorrowed := a.temporary(a.bundles[v].class, a.pinned|a.busy.at(a.position))
	a.fetch(r, v)
	if !isBorrowed {
		a.hold(v, r)
	}
	a.pinned |= r.Bit()
	return r
}

// registerForResult finds one for a bundle without a plan. If tied, it is set before the
// instruction reads anything but first.
func (a *Global) registerForResult(v, first mir.Reg, tied bool) mir.Reg {
	class, taken := a.bundles[v].class, a.busy.at(a.position+1)
	if tied {
		if r := a.whereIs(first); (a.usable(class) &^ taken).Has(r) {
			return r
		}
		taken |= a.pinned | a.busy.at(a.position)
	}
	r, _ := a.temporary(class, taken)
	return r
}

// usable is the registers that cost nothing more to use.
func (a *Global) usable(class mir.RegClass) mir.RegSet {
	return a.allocatable[class]&^(a.calleeSaved&^a.f.Clobbered) | a.machine.Scratch[class].Bit()
}

// temporary empties a register that is not taken. If all are, it borrows one.
func (a *Global) temporary(class mir.RegClass, taken mir.RegSet) (r mir.Reg, isBorrowed bool) {
	free := a.usable(class) &^ taken
	if free == 0 {
		free = a.allocatable[class] &^ taken
	}
	switch {
	case free == 0:
		return a.borrow(class, a.pinned|a.named), true
	case free&^a.held != 0:
		free &^= a.held
		for _, busy := range a.busy.levels[0][a.position+1 : min(a.position+lookahead, 2*uint32(len(a.input)))] {
			if free&^busy == 0 {
				break
			}
			free &^= busy
		}
		r = free.First()
	default:
		r = free.First()
		for other := range free.All {
			if a.lastUsed[other] < a.lastUsed[r] {
				r = other
			}
		}
		if !a.pinned.Has(r) {
			a.evict(r, a.position)
		}
	}
	a.f.Clobbered |= r.Bit()
	return r, false
}

func (a *Global) borrow(class mir.RegClass, avoid mir.RegSet) mir.Reg {
	others := (a.allocatable[class] | a.machine.Scratch[class].Bit()) &^ avoid
	if others == 0 {
		ir.FailUnsupported("inline asm that leaves no register free")
	}
	r := others.First()
	if class == mir.Float {
		class = mir.Vector
	}
	a.emitSpill(a.spareSlot(len(a.borrowed)), r, class)
	a.borrowed = append(a.borrowed, borrowing{r, class})
	return r
}

func (a *Global) spareSlot(i int) mir.SlotID {
	if a.spare[i] == 0 {
		a.spare[i] = a.newSlot(mir.Vector) + 1
	}
	return a.spare[i] - 1
}

func (a *Global) giveBack() {
	for i, b := range a.borrowed {
		a.emitReload(b.reg, a.spareSlot(i), b.class)
	}
	a.borrowed = a.borrowed[:0]
}

func (a *Global) isBorrowed(r mir.Reg) bool {
	for _, b := range a.borrowed {
		if b.reg == r {
			return true
		}
	}
	return false
}

// evictOverwritten stores what lives on from the registers that the instruction overwrites: those
// that are busy after it, and result. The old value of redefined does not live on.
func (a *Global) evictOverwritten(redefined, result mir.Reg) {
	a.doomed = a.held &^ a.planned & (a.busy.at(a.position+1) | result.Bit())
	for r := range (a.doomed & a.dirty).All {
		if a.holder[r] != redefined {
			a.store(r, a.position+1)
		}
	}
}

// finish updates the state once an instruction has put the new value of a bundle, if any, in r.
func (a *Global) finish(v, r mir.Reg) {
	for r := range a.doomed.All {
		a.release(r)
	}
	switch b := &a.bundles[v]; {
	case v == 0:
	case a.isBorrowed(r):
		a.forget(b)
		a.emitSpill(a.slotOf(b), r, b.class)
	default:
		if mir.Reg(b.at) != r {
			a.forget(b)
			a.hold(v, r)
		}
		if p := a.tailAt(v, a.position+1); p != nil {
			a.follow(p)
		}
		if b.constant == 0 {
			a.dirty |= r.Bit()
		}
	}
	a.giveBack()
}

// store brings the slot of what a register holds up to date, if that is live at a position.
func (a *Global) store(r mir.Reg, position uint32) {
	if b := &a.bundles[a.holder[r]]; a.dirty.Has(r) && a.isLive(b, position) {
		a.emitSpill(a.slotOf(b), r, b.class)
		a.dirty &^= r.Bit()
	}
}

func (a *Global) evict(r mir.Reg, position uint32) {
	a.store(r, position)
	a.release(r)
}

func (a *Global) forget(b *bundle) {
	if b.at != 0 {
		a.release(mir.Reg(b.at))
	}
}

func (a *Global) release(r mir.Reg) {
	a.bundles[a.holder[r]].at = 0
	others := ^r.Bit()
	a.held, a.dirty, a.planned, a.lazy = a.held&others, a.dirty&others, a.planned&others, a.lazy&others
}
