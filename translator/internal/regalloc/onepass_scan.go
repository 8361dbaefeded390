package regalloc

import (
	"math"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A value is what OnePass knows of a virtual register.
type value struct {
	// lastUse is the position of the last use, or zero if there is none.
	lastUse uint32
	slot    lazySlot
	// reg is the physical register that holds it, or zero.
	reg uint8
	// hint is the physical register that a later copy or edge moves it to.
	hint uint8
	// isGlobal is set if it lives from one EBB into another.
	isGlobal bool
	// crossesCall is set if a call lies between its definition and its last use.
	crossesCall bool
}

// scan goes backwards to find the last use of each value, and removes dead instructions on the way.
// Selectors rely on that: they compute a value even if all its users fold it in.
func (a *OnePass) scan() {
	f := a.f
	a.values = arena.Remake(a.values, len(f.Classes))
	values := a.values
	traitsOf := a.machine.Traits
	ebbEnd := uint32(len(f.Insts))
	nextCall := uint32(math.MaxUint32)
	flagsLive := false
	for i := len(f.Insts) - 1; i >= 0; i-- {
		in := &f.Insts[i]
		position := uint32(i + 1)
		traits := traitsOf[in.Op]
		def := &values[in.Def]
		isUsed := in.Def != 0 && def.lastUse != 0 || flagsLive && traits&mir.SetsFlags != 0
		if !isUsed && traits&mir.Pure != 0 && canRemove(in) {
			in.Op = mir.Nop
			continue
		}
		def.isGlobal = def.lastUse > ebbEnd
		def.crossesCall = def.lastUse > nextCall
		flagsLive = flagsLive && traits&mir.SetsFlags == 0 || traits&mir.ReadsFlags != 0
		for _, r := range &in.Use {
			values[r].lastUse = max(values[r].lastUse, position)
		}
		switch {
		case traits&mir.Calls != 0:
			nextCall = position
		case in.Op == mir.Label:
			block := &a.ebbs[in.Label()]
			block.end = ebbEnd
			block.nextCall = nextCall
			ebbEnd = position
		case in.Op == mir.Copy && !in.Def.IsVirtual():
			values[in.Use[0]].hint = uint8(in.Def)
		case in.Op == mir.Edge:
			a.scanEdge(in, position)
		}
	}
}

// canRemove reports whether an unused Pure instruction may go. A copy out of a physical register
// stays, because it unlocks that register.
func canRemove(in *mir.Inst) bool {
	return in.IsRemovable() && (in.Op != mir.Copy || in.Use[0].IsVirtual())
}
