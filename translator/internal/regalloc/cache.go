// Outside its reservations a split bundle has no register, yet reloading it for every use and spilling it
// after every definition would be wasteful. So the rewrite uses the registers that happen to be free as a
// write-back cache. A bundle stays in one until something else needs it, and is spilled only then, if it
// is dirty and still live. A reservation is an entry of the same cache that cannot be evicted.
//
// If an instruction needs a register and every one is busy, one is scavenged: it is saved to an
// emergency slot before the instruction, and restored after it.

package regalloc

import (
	"math"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// A registerCache says which registers hold split bundles at the current instruction.
type registerCache struct {
	// position is where the current instruction reads.
	position uint32

	// The cached registers hold a split bundle, and the dirty ones its only copy. The reserved ones
	// keep it until their reservedUntil. spillsLazily is that of their reservations.
	cached, dirty, reserved, spillsLazily mir.RegSet
	holder                                [mir.FirstVirtual]mir.Reg
	reservedUntil, lastUsed               [mir.FirstVirtual]uint32
	// nextExpiry is no later than the end of any current reservation.
	nextExpiry uint32

	// The current instruction reads the pinned registers. The fixed ones are its result and all that its
	// constraint uses, defines or clobbers. Neither can be scavenged.
	pinned, fixed mir.RegSet
	// overwritten is the cached registers that it writes. They leave the cache once it has read them.
	overwritten mir.RegSet
	// scavenged[i] is saved in emergencySlots[i].
	scavenged      []scavengedReg
	emergencySlots [numEmergencySlots]lazySlot
}

type scavengedReg struct {
	reg   mir.Reg
	class mir.RegClass
}

const (
	// There is an emergency slot for each of an instruction's four operands, and one to break cycles of moves.
	numEmergencySlots = 5
	cycleSlotIndex    = numEmergencySlots - 1
	// lookahead is how many positions are searched for the register that stays free longest.
	lookahead = 48
)

func (c *registerCache) reset() {
	c.cached = 0
	c.dirty = 0
	c.reserved = 0
	c.spillsLazily = 0
	c.scavenged = c.scavenged[:0]
	clear(c.emergencySlots[:])
}

// enterBlock sets the cache to what a block's reservations say of its entry.
func (a *Global) enterBlock(b uint32) {
	for r := range a.cached.All {
		a.release(r)
	}
	a.nextExpiry = math.MaxUint32
	for i := a.innerReservations[b]; i != 0; i = a.reservations[i].next {
		a.bundles[a.reservations[i].bundle].reservation = i
	}
	for i := a.entryReservations[b]; i != 0; i = a.reservations[i].next {
		res := &a.reservations[i]
		a.cache(res.bundle, mir.Reg(res.reg))
		if res.to != 0 {
			a.activate(res)
		}
		if res.dirty {
			a.dirty |= mir.Reg(res.reg).Bit()
		}
	}
}

// cache records that r holds the split bundle v.
func (a *Global) cache(v, r mir.Reg) {
	a.holder[r] = v
	a.bundles[v].cachedIn = uint8(r)
	a.lastUsed[r] = a.position
	a.cached |= r.Bit()
}

// activate protects a reservation's register from eviction, until the reservation ends.
func (c *registerCache) activate(res *reservation) {
	r := mir.Reg(res.reg)
	c.reserved |= r.Bit()
	c.reservedUntil[r] = res.to
	c.nextExpiry = min(c.nextExpiry, res.to)
	if res.spillsLazily {
		c.spillsLazily |= r.Bit()
	}
}

// expireReservations ends those that do not cover the current instruction's write. Their bundles stay cached.
func (c *registerCache) expireReservations() {
	c.nextExpiry = math.MaxUint32
	for r := range c.reserved.All {
		if c.reservedUntil[r] <= c.position+1 {
			c.reserved &^= r.Bit()
		} else {
			c.nextExpiry = min(c.nextExpiry, c.reservedUntil[r])
		}
	}
}

// reservationAt is a bundle's latest reservation if that covers a position, or else nil.
func (a *Global) reservationAt(v mir.Reg, position uint32) *reservation {
	if res := &a.reservations[a.bundles[v].reservation]; res.from <= position && position < res.to {
		return res
	}
	return nil
}

// moveToReserved brings a bundle that is about to be read into the register that is reserved for it, if any.
func (a *Global) moveToReserved(v mir.Reg) {
	res := a.reservationAt(v, a.position)
	if res == nil {
		return
	}
	b := &a.bundles[v]
	if r, old := mir.Reg(res.reg), mir.Reg(b.cachedIn); r != old {
		if a.cached.Has(r) {
			a.evict(r, a.position)
		}
		a.loadInto(r, v)
		if a.dirty.Has(old) {
			a.dirty |= r.Bit()
		}
		a.uncache(b)
		a.cache(v, r)
	}
	if res.to > a.position+1 {
		a.activate(res)
	}
}

// reservedForResult is the register that is reserved for a bundle that the current instruction defines, or zero.
func (a *Global) reservedForResult(v mir.Reg) mir.Reg {
	if r := mir.Reg(a.bundles[v].cachedIn); a.reserved.Has(r) {
		return r
	}
	if res := a.reservationAt(v, a.position+1); res != nil {
		return mir.Reg(res.reg)
	}
	return 0
}

// regOf is the register that holds v, or zero.
func (a *Global) regOf(v mir.Reg) mir.Reg {
	if a.assigned[v] != isSplit {
		return mir.Reg(a.assigned[v])
	}
	return mir.Reg(a.bundles[a.root(v)].cachedIn)
}

// loadInto copies, rematerializes or reloads v into a register.
func (a *Global) loadInto(to, v mir.Reg) {
	if from := a.regOf(v); from != 0 {
		a.copyUnlessSame(to, from)
	} else if b := &a.bundles[a.root(v)]; b.constant != 0 {
		a.rematerialize(to, b.constant)
	} else {
		a.emitReload(to, a.slotOf(b), b.class)
	}
}

// load returns a register that holds v. If it has to find one, it pins it.
func (a *Global) load(v mir.Reg) mir.Reg {
	r := a.regOf(v)
	if r != 0 || v == 0 {
		a.lastUsed[r] = a.position
		return r
	}
	v = a.root(v)
	r, isScavenged := a.allocateTemporary(a.bundles[v].class, a.pinned|a.busy.at(a.position))
	a.loadInto(r, v)
	if !isScavenged {
		a.cache(v, r)
	}
	a.pinned |= r.Bit()
	return r
}

// allocateResult finds a register for a result that has no reservation. A tied result is written before
// the instruction reads any operand but the first, and takes the first's register if it can.
func (a *Global) allocateResult(v, first mir.Reg, tied bool) mir.Reg {
	class := a.bundles[v].class
	taken := a.busy.at(a.position + 1)
	if tied {
		if r := a.regOf(first); (a.usable(class) &^ taken).Has(r) {
			return r
		}
		taken |= a.pinned | a.busy.at(a.position)
	}
	r, _ := a.allocateTemporary(class, taken)
	return r
}

// unsaved is the callee-saved registers that the prologue does not save so far.
func (a *Global) unsaved() mir.RegSet { return a.calleeSaved &^ a.f.Clobbered }

// usable is the registers that add nothing to the prologue.
func (a *Global) usable(class mir.RegClass) mir.RegSet {
	return a.allocatable[class]&^a.unsaved() | a.machine.Scratch[class].Bit() | a.machine.SecondScratch[class]
}

// allocateTemporary frees a register that is not taken. If all are, it scavenges one.
func (a *Global) allocateTemporary(class mir.RegClass, taken mir.RegSet) (r mir.Reg, isScavenged bool) {
	candidates := a.usable(class) &^ taken
	if candidates == 0 {
		candidates = a.allocatable[class] &^ taken
	}
	if candidates == 0 {
		return a.scavenge(class, a.pinned|a.fixed), true
	}
	if empty := candidates &^ a.cached; empty != 0 {
		r = a.longestFree(empty)
	} else {
		r = a.leastRecentlyUsed(candidates)
		// A pinned register can only be for the result, and spillClobbered sees to that.
		if !a.pinned.Has(r) {
			a.evict(r, a.position)
		}
	}
	a.f.Clobbered |= r.Bit()
	return r, false
}

func (a *Global) longestFree(regs mir.RegSet) mir.Reg {
	end := min(a.position+lookahead, 2*uint32(len(a.input)))
	for _, busy := range a.busy.levels[0][a.position+1 : end] {
		if regs&^busy == 0 {
			break
		}
		regs &^= busy
	}
	return regs.First()
}

func (c *registerCache) leastRecentlyUsed(regs mir.RegSet) mir.Reg {
	oldest := regs.First()
	for r := range regs.All {
		if c.lastUsed[r] < c.lastUsed[oldest] {
			oldest = r
		}
	}
	return oldest
}

// scavenge frees a busy register until restoreScavenged.
func (a *Global) scavenge(class mir.RegClass, avoid mir.RegSet) mir.Reg {
	candidates := (a.allocatable[class] | a.machine.Scratch[class].Bit()) &^ avoid
	if candidates == 0 {
		ir.FailUnsupported("inline asm that leaves no register free")
	}
	r := candidates.First()
	if class != mir.Integer && class != mir.Extended {
		class = a.f.WidestClass() // the register may hold a whole one
	}
	a.emitSpill(a.emergencySlot(len(a.scavenged)), r, class)
	a.scavenged = append(a.scavenged, scavengedReg{r, class})
	return r
}

func (a *Global) emergencySlot(i int) mir.SlotID {
	if a.emergencySlots[i] == 0 {
		a.emergencySlots[i] = a.newSlot(a.f.WidestClass())
	}
	return a.emergencySlots[i].id()
}

func (a *Global) restoreScavenged() {
	for i, s := range a.scavenged {
		a.emitReload(s.reg, a.emergencySlot(i), s.class)
	}
	a.scavenged = a.scavenged[:0]
}

func (c *registerCache) isScavenged(r mir.Reg) bool {
	for _, s := range c.scavenged {
		if s.reg == r {
			return true
		}
	}
	return false
}

// spillClobbered spills the cached bundles that the current instruction overwrites: those in result, or in
// a register that is busy after it. It skips the bundle that the instruction redefines, whose old value is dead.
func (a *Global) spillClobbered(redefined, result mir.Reg) {
	a.overwritten = a.cached &^ a.reserved & (a.busy.at(a.position+1) | result.Bit())
	for r := range (a.overwritten & a.dirty).All {
		if a.holder[r] != redefined {
			a.spill(r, a.position+1)
		}
	}
}

// finishInst updates the cache after an instruction that defined the split bundle v in r. v is zero if
// it defined none.
func (a *Global) finishInst(v, r mir.Reg) {
	for overwritten := range a.overwritten.All {
		a.release(overwritten)
	}
	switch b := &a.bundles[v]; {
	case v == 0:
	case a.isScavenged(r):
		a.uncache(b)
		a.emitSpill(a.slotOf(b), r, b.class)
	default:
		if mir.Reg(b.cachedIn) != r {
			a.uncache(b)
			a.cache(v, r)
		}
		if res := a.reservationAt(v, a.position+1); res != nil {
			a.activate(res)
		}
		if b.constant == 0 {
			a.dirty |= r.Bit()
		}
	}
	a.restoreScavenged()
}

// spill writes a cached register back to its slot, if it is dirty and its bundle is live at a position.
func (a *Global) spill(r mir.Reg, position uint32) {
	if b := &a.bundles[a.holder[r]]; a.dirty.Has(r) && a.isLive(b, position) {
		a.emitSpill(a.slotOf(b), r, b.class)
		a.dirty &^= r.Bit()
	}
}

func (a *Global) evict(r mir.Reg, position uint32) {
	a.spill(r, position)
	a.release(r)
}

// uncache drops a bundle from the cache, if it is there, without spilling it.
func (a *Global) uncache(b *bundle) {
	if b.cachedIn != 0 {
		a.release(mir.Reg(b.cachedIn))
	}
}

// release drops a register from the cache without spilling it.
func (a *Global) release(r mir.Reg) {
	a.bundles[a.holder[r]].cachedIn = 0
	others := ^r.Bit()
	a.cached &= others
	a.dirty &= others
	a.reserved &= others
	a.spillsLazily &= others
}
