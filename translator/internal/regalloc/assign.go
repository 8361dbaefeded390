package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

const (
	// A bundle that is used at every few instructions has the highest priority, so that such ones are
	// taken in the order of the code, which packs them into the fewest registers.
	maxDensity = 0.25
	// saveCost is the weight that pays for saving one more register in the prologue.
	saveCost = 1.5
	// isSplit stands in homes for the register of a split bundle.
	isSplit = 0x80
)

// assign gives each bundle a register or splits it, and fills homes.
func (a *Global) assign() {
	a.sorter.Reset()
	for v := mir.FirstVirtual; int(v) < len(a.bundles); v++ {
		if b := &a.bundles[v]; b.first != 0 && b.parent == 0 {
			a.sorter.Add(uint32(v), a.priority(b))
		}
	}
	a.split, a.flat = a.split[:0], a.flat[:0]
	a.partOf = arena.Remake(a.partOf, len(a.graph.Blocks))
	a.renewBudget()
	for _, v := range a.sorter.Sorted() {
		b := &a.bundles[v]
		if b.flags&isHoisted == 0 {
			b.reg = uint8(a.choose(a.freeFor(b), b, b.weight))
		}
		if b.reg == 0 {
			a.splitBundle(mir.Reg(v))
			continue
		}
		a.f.Clobbered |= mir.Reg(b.reg).Bit()
		for s := b.first; s != 0; s = a.segments[s].next {
			a.busy.take(a.segments[s].from, a.segments[s].to, mir.Reg(b.reg))
		}
	}
	a.homes = arena.Remake(a.homes, len(a.bundles))
	for v := range mir.Reg(len(a.bundles)) {
		if !v.IsVirtual() {
			a.homes[v] = uint8(v)
		} else if a.homes[v] = a.bundles[a.root(v)].reg; a.homes[v] == 0 {
			a.homes[v] = isSplit
		}
	}
}

// priority is a bundle's uses over the time that it would hold a register. Both count loops.
func (a *Global) priority(b *bundle) float32 {
	held := 0.0
	for s := b.first; s != 0; s = a.segments[s].next {
		held += a.elapsed[(a.segments[s].to+1)/2] - a.elapsed[a.segments[s].from/2]
	}
	density := b.weight / float32(held)
	if b.first == b.last && a.segments[b.first].to-a.segments[b.first].from <= 4 {
		density = maxDensity
	}
	if density >= maxDensity && b.hint != 0 {
		return 2 * maxDensity
	}
	return min(density, maxDensity)
}

func (a *Global) freeFor(b *bundle) mir.RegSet {
	free := a.allocatable[b.class]
	for s := b.first; s != 0 && free != 0; s = a.segments[s].next {
		free &^= a.busy.within(a.segments[s].from, a.segments[s].to)
	}
	return free
}

// choose picks among free registers, or gives zero if none is worth a gain.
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
