// When registers are short, they should go to the bundles that gain most from them. Linear scan takes
// bundles by their starts, and evicts one when it meets a heavier one. Global takes them by density
// instead: spill weight over length, with both weighted by frequency. A bundle that finds no register
// free is then no denser than those in its way, so it is split and nothing is evicted.

package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

const (
	// maxDensity caps the density. The bundles that are used at every few instructions all reach it, so
	// they are taken in the order of the code, which packs them into the fewest registers.
	maxDensity = 0.25
	// A bundle of at most shortLength positions has maxDensity in any case.
	shortLength = 4
	// saveCost is the weight that pays for saving one more register in the prologue.
	saveCost = 1.5
	// isSplit stands in Global.assigned for the register of a split bundle. No register has this bit.
	isSplit = 0x80
)

// assign gives each bundle a register or splits it.
func (a *Global) assign() {
	a.assigned = arena.Resize(a.assigned, len(a.bundles))
	copy(a.assigned, physicalRegs[:])
	a.splitter.reset(len(a.graph.Blocks))
	a.renewBudget()
	a.sorter.Reset()
	a.densest = a.densest[:0]
	for v := mir.FirstVirtual; int(v) < len(a.bundles); v++ {
		b := &a.bundles[v]
		if b.first == 0 {
			continue
		}
		// Of the densest, those with a hint go first, while that register is free.
		switch density := a.density(b); {
		case density < maxDensity:
			a.sorter.Add(uint32(v), density)
		case b.hint != 0:
			a.assignBundle(v)
		default:
			a.densest = append(a.densest, v)
		}
	}
	for _, v := range a.densest {
		a.assignBundle(v)
	}
	for _, v := range a.sorter.Sorted() {
		a.assignBundle(mir.Reg(v))
	}
	for _, v := range a.merged {
		a.assigned[v] = a.assigned[a.root(v)]
	}
}

func (a *Global) assignBundle(v mir.Reg) {
	b := &a.bundles[v]
	free := a.allocatable[b.class]
	if b.flags&isHoisted != 0 {
		free = 0
	}
	for next := b.first; next != 0 && free != 0; {
		s := &a.segments[next]
		next = s.next
		free &^= a.busy.within(s.from, s.to)
	}
	r := a.choose(free, b, b.weight)
	if r == 0 {
		a.assigned[v] = isSplit
		a.split(v)
		return
	}
	a.assigned[v] = uint8(r)
	a.f.Clobbered |= r.Bit()
	for next := b.first; next != 0; {
		s := &a.segments[next]
		next = s.next
		a.busy.take(s.from, s.to, r)
	}
}

// physicalRegs is the start of Global.assigned: each physical register stands for itself.
var physicalRegs = func() (regs [mir.FirstVirtual]uint8) {
	for r := range regs {
		regs[r] = uint8(r)
	}
	return regs
}()

func (a *Global) density(b *bundle) float32 {
	s := &a.segments[b.first]
	if s.next == 0 && s.to-s.from <= shortLength {
		return maxDensity
	}
	length := a.frequencyFrom[s.from/2] - a.frequencyFrom[(s.to+1)/2]
	for s.next != 0 {
		s = &a.segments[s.next]
		length += a.frequencyFrom[s.from/2] - a.frequencyFrom[(s.to+1)/2]
	}
	return b.weight / float32(length)
}

// choose picks one of the free registers for a bundle. It returns zero if there is none, or if the
// prologue would have to save one more and the gain does not pay for that.
func (a *Global) choose(free mir.RegSet, b *bundle, gain float32) mir.Reg {
	if free.Has(mir.Reg(b.hint)) {
		return mir.Reg(b.hint)
	}
	for _, set := range a.machine.Preferred {
		if free&set != 0 {
			return (free & set).First()
		}
	}
	if saved := free & a.f.Clobbered; saved != 0 {
		return saved.First()
	}
	if free != 0 && gain >= saveCost {
		return free.First()
	}
	return 0
}
