// This file lets slots whose lives do not overlap share their memory, so that inlining does not bloat frames.
//
// It runs last, since other passes take two slots for two objects. A slot may be live from a LifeStart along any path
// without a LifeEnd, and two conflict if one starts while the other may be live.

package optimise

import (
	"cmp"
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/edit"
	"example.com/sz/translator/internal/ir"
)

const (
	// maxSharedSlots bounds the candidates, of which the largest are taken.
	maxSharedSlots = 512
	// maxLifeRounds bounds the walks that find where slots are live.
	maxLifeRounds = 16
)

// A slotSet has a bit for each candidate.
type slotSet [maxSharedSlots / 64]uint64

func (s *slotSet) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s *slotSet) remove(i int)   { s[i/64] &^= 1 << (i % 64) }
func (s *slotSet) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }

func (s *slotSet) addAll(other *slotSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

type sharer struct {
	f *edit.Func
	// candidates lists the indices of slots, and ranks has one more than each slot's place in that list, or zero.
	candidates, ranks []int
	// liveOut is indexed by block, and liveAtStart by candidate.
	liveOut, liveAtStart []slotSet
	groups               []slotGroup
}

// A slotGroup is candidates that share the memory of the first.
type slotGroup struct {
	first   int
	members []int
}

func (s *sharer) Run(f *edit.Func) {
	s.f = f
	if !s.findCandidates() || !s.findConflicts() {
		return
	}
	s.groups = s.groups[:0]
	for i, index := range s.candidates {
		conflicts := func(member int) bool { return s.liveAtStart[i].has(member) || s.liveAtStart[member].has(i) }
		at := slices.IndexFunc(s.groups, func(g slotGroup) bool { return !slices.ContainsFunc(g.members, conflicts) })
		if at < 0 {
			s.groups = append(s.groups, slotGroup{index, []int{i}})
			continue
		}
		group := &s.groups[at]
		group.members = append(group.members, i)
		slot, shared := &f.Slots[index], &f.Slots[group.first]
		shared.Align = max(shared.Align, slot.Align)
		shared.ArrayBytes = max(shared.ArrayBytes, slot.ArrayBytes)
		f.Replace(slot.Address, shared.Address)
	}
}

// findCandidates reports whether there are several. After a longjmp, a slot may be live where no path says so.
func (s *sharer) findCandidates() bool {
	f := s.f
	s.candidates = s.candidates[:0]
	s.ranks = arena.Remake(s.ranks, len(f.Slots))
	for _, v := range f.Code {
		switch in := &f.Insts[v]; {
		case in.Op == ir.Call && in.Flags&ir.ReturnsTwice != 0, isIntrinsic(in, ir.BuiltinSetjmp):
			return false
		case in.Op == ir.LifeStart && s.ranks[f.Insts[in.A].SlotIndex()] == 0:
			s.candidates = append(s.candidates, f.Insts[in.A].SlotIndex())
			s.ranks[f.Insts[in.A].SlotIndex()] = 1
		}
	}
	slices.SortStableFunc(s.candidates, func(a, b int) int { return cmp.Compare(f.Slots[b].Size, f.Slots[a].Size) })
	s.candidates = s.candidates[:min(len(s.candidates), maxSharedSlots)]
	clear(s.ranks)
	for i, index := range s.candidates {
		s.ranks[index] = i + 1
	}
	return len(s.candidates) > 1
}

// findConflicts fills liveAtStart, and reports whether it came to an end.
func (s *sharer) findConflicts() bool {
	f := s.f
	s.liveOut = arena.Remake(s.liveOut, len(f.Blocks))
	s.liveAtStart = arena.Remake(s.liveAtStart, len(s.candidates))
	for range maxLifeRounds {
		hasChanged := false
		for _, b := range f.Order {
			var live slotSet
			for _, p := range f.Graph().Preds(b) {
				live.addAll(&s.liveOut[p])
			}
			s.walk(b, &live)
			hasChanged = hasChanged || live != s.liveOut[b]
			s.liveOut[b] = live
		}
		if !hasChanged || !f.HasCycles() {
			return true
		}
	}
	return false
}

func (s *sharer) walk(b ir.Block, live *slotSet) {
	f := s.f
	for _, v := range f.BlockCode(b) {
		in := &f.Insts[v]
		if !isLifeMark(in.Op) {
			continue
		}
		switch i := s.ranks[f.Insts[in.A].SlotIndex()] - 1; {
		case i < 0:
		case in.Op == ir.LifeStart:
			s.liveAtStart[i].addAll(live)
			live.add(i)
		default:
			live.remove(i)
		}
	}
}
