// Package sroa keeps stack slots in registers: scalar replacement of aggregates, with promotion.
//
// A slot qualifies if its address is only loaded from, stored to, copied or filled, at constant offsets. It is cut
// into parts where its accesses begin and end, and each part becomes an SSA variable:
//
//	store i64 %p, slot        low = trunc %p; high = trunc (%p >> 32)
//	load i32, slot+4          high
//
// accesses.go finds the accesses, parts.go cuts, phis.go places the phis, and rewrite.go replaces the accesses in one
// walk of the dominator tree. Package clone uses this too, to repair SSA.
package sroa

import (
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

const (
	// maxSlotBytes is the size of the largest slot that is cut up.
	maxSlotBytes = 1024
	// maxRounds bounds the depth of slots that hold the addresses of others.
	maxRounds = 6
)

// A Promoter is the pass.
type Promoter struct {
	f     *edit.Func
	slots []slot
	// pointers is indexed by value.
	pointers []pointer
	accesses []access
	// ranges has the accesses of each block.
	ranges []span
	// choices lists the loads from a phi or a select of addresses.
	choices []ir.Value
	bytes   []byteInfo
	parts   []part
	image   []byte
	// mayFreeMore is set if the round removed a use that made a slot escape.
	mayFreeMore bool

	placer
	renamer
}

type span struct{ start, end uint32 }

type slot struct {
	escapes, isUsed bool
	// first is the index of its first byte in Promoter.bytes.
	first uint32
}

// A pointer is an address at a known offset in a slot.
type pointer struct {
	// slot is one more than the slot's index, or zero for any other value.
	slot   uint32
	offset int32
}

// Run promotes the slots of f.
func (p *Promoter) Run(f *edit.Func) {
	for range maxRounds {
		if len(f.Slots) == 0 {
			return
		}
		p.RunOnce(f)
		p.rewriteChoices()
		if !p.mayFreeMore {
			return
		}
	}
}

// RunOnce promotes the slots that qualify as they are.
func (p *Promoter) RunOnce(f *edit.Func) {
	p.f = f
	p.findAccesses()
	p.mayFreeMore = false
	if p.cutSlots() {
		p.placePhis()
		p.rewrite()
		f.Commit()
	}
}

// isPromoted reports whether a pointer is into a slot that goes away.
func (p *Promoter) isPromoted(at pointer) bool { return at.slot != 0 && !p.slots[at.slot-1].escapes }
