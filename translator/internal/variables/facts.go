package variables

// This file finds which locations hold which symbols: a forward analysis, in which a block starts with the facts that
// hold on all edges into it. So the value of a loop's last round is never taken for that of this one. A value that is
// dead stays known until its location is overwritten.

import (
	"slices"

	"example.com/sz/translator/internal/arena"
	"example.com/sz/translator/internal/mir"
)

const (
	maxFacts = 192
	// factBudget is the facts that may be looked at, for each step. After that, each block starts with none.
	factBudget = 1024
)

// A fact is a symbol and a location that holds it. Lists of them are sorted.
type fact uint64

func makeFact(s symbol, in location) fact { return fact(s)<<32 | fact(in) }

func (f fact) symbol() symbol { return symbol(f >> 32) }

func (f fact) location() location { return location(f) }

// A blockFacts is what is known at a label.
type blockFacts struct {
	// step is the index of the one that starts the block. Its facts are solver.pool[first:end].
	step, first, end     uint32
	isReached, isPending bool
}

type solver struct {
	labels []blockFacts
	pool   []fact
	// known is what holds before the step next.
	known, added []fact
	next         uint32
	// ahead is the phis that already have their values for the block that comes next.
	ahead  []renaming
	budget int
}

func (l *Locator) solve() {
	l.labels = arena.Remake(l.labels, int(l.steps[0].label)+1)
	l.pool = l.pool[:0]
	for i := range l.steps {
		if s := &l.steps[i]; s.kind == startsBlock {
			l.labels[s.label].step = uint32(i)
		}
	}
	l.budget = factBudget * len(l.steps)
	l.known = l.known[:0]
	l.meet(l.steps[0].label)
	for isPending := true; isPending && l.budget > 0; {
		isPending = false
		l.budget -= len(l.steps)
		for i := 0; i < len(l.steps) && l.budget > 0; i++ {
			if s := &l.steps[i]; s.kind == startsBlock && l.labels[s.label].isPending {
				l.labels[s.label].isPending, isPending = false, true
				l.runBlock(uint32(i))
			}
		}
	}
	for i := 0; l.budget <= 0 && i < len(l.labels); i++ {
		l.labels[i].end = l.labels[i].first
	}
	l.next = 0
}

func (l *Locator) enter(block uint32) {
	at := &l.labels[l.steps[block].label]
	l.known = append(l.known[:0], l.pool[at.first:at.end]...)
	l.next, l.ahead = block+1, nil
}

func (l *Locator) runBlock(block uint32) {
	l.enter(block)
	for ; int(l.next) < len(l.steps) && l.budget > 0; l.next++ {
		l.budget -= len(l.known)
		switch s := &l.steps[l.next]; s.kind {
		case stops:
			return
		case startsBlock:
			l.meet(s.label)
			return
		case goesTo:
			l.meet(s.label)
		default:
			l.apply(s)
		}
	}
}

// runTo makes known what holds before a step of a block.
func (l *Locator) runTo(block, target uint32) {
	if l.next <= block || l.next > target {
		l.enter(block)
	}
	for ; l.next < target; l.next++ {
		l.apply(&l.steps[l.next])
	}
}

func (l *Locator) meet(label mir.LabelID) {
	at := &l.labels[label]
	if !at.isReached {
		at.isReached, at.isPending = true, true
		at.first = uint32(len(l.pool))
		l.pool = append(l.pool, l.known...)
		at.end = uint32(len(l.pool))
		return
	}
	end, known := at.first, l.known
	for _, f := range l.pool[at.first:at.end] {
		for len(known) > 0 && known[0] < f {
			known = known[1:]
		}
		if len(known) > 0 && known[0] == f {
			l.pool[end] = f
			end++
		}
	}
	at.isPending = at.isPending || end < at.end
	at.end = end
}

func (l *Locator) apply(s *step) {
	switch s.kind {
	case clobbers:
		if s.regs != 0 || s.to.isSlot() {
			l.clobber(s.regs, s.to)
		}
	case clobbersAll:
		l.known = l.known[:0]
	case defines:
		l.add(makeFact(s.symbol, s.to))
	case moves:
		l.move(s)
	case renames, crosses:
		l.rename(l.renamings[s.from:s.to])
		if s.kind == crosses {
			l.ahead = l.renamings[s.from:s.to]
		}
	}
}

func (l *Locator) clobber(regs mir.RegSet, slot location) {
	kept := l.known[:0]
	for _, f := range l.known {
		if in := f.location(); in.isSlot() && in != slot || !in.isSlot() && !regs.Has(mir.Reg(in)) {
			kept = append(kept, f)
		}
	}
	l.known = kept
}

// add makes room in the middle, which keeps the parameters and the latest values.
func (l *Locator) add(f fact) {
	if len(l.known) == maxFacts {
		l.known = slices.Delete(l.known, maxFacts/2, maxFacts/2+1)
	}
	if at, isKnown := slices.BinarySearch(l.known, f); !isKnown {
		l.known = slices.Insert(l.known, at, f)
	}
}

func (l *Locator) factsOf(s symbol) []fact {
	first, _ := slices.BinarySearch(l.known, makeFact(s, 0))
	end := first
	for end < len(l.known) && l.known[end].symbol() == s {
		end++
	}
	return l.known[first:end]
}

func (l *Locator) move(s *step) {
	l.added = l.added[:0]
	classes := l.code.Classes
	for _, f := range l.known {
		if f.location() != s.from {
			continue
		}
		if v := f.symbol(); s.size == 0 || int(v) >= len(classes) || l.machine.SlotSize[classes[v]] <= s.size {
			l.added = append(l.added, makeFact(v, s.to))
		}
	}
	for _, f := range l.added {
		l.add(f)
	}
}

// rename has whatever holds a source hold its destination too, in place of that one's old value.
func (l *Locator) rename(parallel []renaming) {
	l.added = l.added[:0]
	for _, r := range parallel {
		for _, f := range l.factsOf(r.from) {
			l.added = append(l.added, makeFact(r.to, f.location()))
		}
	}
	for _, r := range parallel {
		first, _ := slices.BinarySearch(l.known, makeFact(r.to, 0))
		l.known = slices.Delete(l.known, first, first+len(l.factsOf(r.to)))
	}
	for _, f := range l.added {
		l.add(f)
	}
}
