package regalloc

import (
	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

// A value is what the allocator knows of a virtual register.
type value struct {
	// last is one more than the position of the last use, or zero if there is none.
	last uint32
	// slot is one more than the index of the stack slot, or zero before it needs one.
	slot mir.SlotID
	reg  uint8
	// hint is the register that a copy will want it in.
	hint uint8
	// global is set if it lives from one EBB into another.
	global bool
	// crossesCall is set if a call lies between its definition and its last use.
	crossesCall bool
}

// scan goes backwards to find where each value ends, and removes the instructions whose results
// nothing uses. Selectors count on that: they compute a value even if its users fold it in.
func (a *OnePass) scan() {
	f := a.f
	a.values = arena.Remake(a.values, len(f.Classes))
	values, traitsOf := a.values, a.machine.Traits
	ebbEnd, nextCall := uint32(len(f.Insts)), ^uint32(0)
	flagsLive := false
	a.reset(f)
	for i := len(f.Insts) - 1; i >= 0; i-- {
		in, after := &f.Insts[i], uint32(i+1)
		traits := traitsOf[in.Op]
		def := &values[in.Def]
		isUsed := in.Def != 0 && def.last != 0 || flagsLive && traits&mir.SetsFlags != 0
		if !isUsed && traits&mir.Pure != 0 && canRemove(in) {
			in.Op = mir.Nop
			continue
		}
		def.global, def.crossesCall = def.last > ebbEnd, def.last > nextCall
		flagsLive = flagsLive && traits&mir.SetsFlags == 0 || traits&mir.ReadsFlags != 0
		for _, r := range &in.Use {
			values[r].last = max(values[r].last, after)
		}
		switch {
		case traits&mir.Calls != 0:
			nextCall = after
		case in.Op == mir.Label:
			a.ebbs[in.Label()].end, a.ebbs[in.Label()].nextCall, ebbEnd = ebbEnd, nextCall, after
		case in.Op == mir.Copy && !in.Def.IsVirtual():
			values[in.Use[0]].hint = uint8(in.Def)
		case in.Op == mir.Edge:
			a.scanEdge(in, after)
		}
	}
}

// canRemove keeps what sets a physical register, and the copy that frees one.
func canRemove(in *mir.Inst) bool {
	return in.IsRemovable() && (in.Op != mir.Copy || in.Use[0].IsVirtual())
}
