// Each phi, copy and two-address instruction costs a move, unless its result gets the same location as
// its operand. Coalescing makes sure of that by merging the two into one bundle, which it can do if
// their live ranges do not interfere. One merge may rule out another, so the most frequent moves go first.
//
// A live range is a sorted linked list, and a merge splices the one that starts later into the other.
// A large bundle tends to grow at its end or near its last merge, so the search starts there if it can.

package regalloc

import (
	"slices"

	"example.com/sz/translator/internal/mir"
)

// An affinity is two registers that need a move between them, unless they are coalesced.
type affinity struct {
	to, from mir.Reg
	// weight is what the move adds to both spill weights if it stays. It is zero for a two-address
	// instruction, whose occurrences are counted anyway.
	weight float32
}

func (a *Global) addAffinity(added affinity, priority float32) {
	a.sorter.Add(uint32(len(a.affinities)), priority)
	a.affinities = append(a.affinities, added)
}

// coalesce tries the affinities, the highest priority first.
func (a *Global) coalesce() {
	a.renewBudget()
	for _, i := range a.sorter.Sorted() {
		affinity := &a.affinities[i]
		x, y := a.findRoot(affinity.to), a.findRoot(affinity.from)
		if x == y {
			continue
		}
		// Nothing is merged in a function that calls setjmp: after a longjmp, it reads values that seemed dead.
		merged := false
		if !a.f.ReturnsTwice {
			merged = a.tryMerge(x, y)
		}
		if !merged {
			a.bundles[x].weight += affinity.weight
			a.bundles[y].weight += affinity.weight
		}
	}
	// A register's parent was merged after it, if at all.
	for _, v := range slices.Backward(a.merged) {
		a.parents[v] = a.parents[a.parents[v]]
	}
}

// findRoot finds the bundle that a register belongs to so far, and shortens the path to it.
func (a *Global) findRoot(v mir.Reg) mir.Reg {
	parents := a.parents
	root := parents[v]
	for parents[root] != root {
		parents[v] = parents[root]
		v, root = root, parents[root]
	}
	return root
}

// tryMerge makes one bundle of two, and reports whether it could.
func (a *Global) tryMerge(x, y mir.Reg) bool {
	segments := a.segments
	early, late := &a.bundles[x], &a.bundles[y]
	if (early.flags|late.flags)&isHoisted != 0 {
		return false
	}
	if segments[late.first].from < segments[early.first].from {
		x, y = y, x
		early, late = late, early
	}

	// Find p, the last segment of early that starts no later than late does.
	start := segments[late.first].from
	p := early.first
	switch {
	case segments[early.last].from <= start:
		p = early.last
	case a.budget <= 0:
		return false
	case segments[early.cursor].from <= start:
		p = early.cursor
	}
	p = a.lastStartingBy(p, start)
	if a.interfere(p, late.first) {
		return false
	}

	early.cursor = p
	last := a.splice(p, late.first)
	if last != 0 {
		early.last = last
	} else if segments[late.last].to > segments[early.last].to {
		early.last = late.last
	}
	early.constant = 0
	a.absorb(x, y)
	return true
}

// interfere reports whether the lists of segments from p and from q on overlap. It charges the budget.
func (a *Global) interfere(p, q uint32) bool {
	segments := a.segments
	x, y := &segments[p], &segments[q]
	for {
		if y.to <= x.from {
			x, y = y, x
		} else if x.to > y.from {
			return true
		}
		a.budget--
		if x.next == 0 {
			return false
		}
		x = &segments[x.next]
	}
}

// lastStartingBy is the last segment, from p on, that starts no later than a position. It charges the budget.
func (a *Global) lastStartingBy(p, position uint32) uint32 {
	segments := a.segments
	for next := segments[p].next; next != 0 && segments[next].from <= position; next = segments[next].next {
		p = next
		a.budget--
	}
	return p
}

// splice merges the list q into the one that continues after p, and joins the segments that touch.
// It returns the last segment of the result if it got that far, and otherwise zero.
func (a *Global) splice(p, q uint32) uint32 {
	segments := a.segments
	other := segments[p].next
	for {
		if other != 0 && segments[other].from < segments[q].from {
			other, q = q, other
		}
		next := segments[q].next
		if segments[p].to == segments[q].from {
			segments[p].to = segments[q].to
		} else {
			segments[p].next = q
			p = q
		}
		q = next
		if q == 0 || other == 0 {
			break
		}
	}
	rest := q | other // at most one list is left
	segments[p].next = rest
	if rest != 0 {
		return 0
	}
	return p
}

// absorb makes y a part of x, in all but its segments.
func (a *Global) absorb(x, y mir.Reg) {
	to, from := &a.bundles[x], &a.bundles[y]
	a.occurrences[to.lastOccurrence].next = from.firstOccurrence
	to.lastOccurrence = from.lastOccurrence
	to.weight += from.weight
	to.class = max(to.class, from.class)
	to.flags |= from.flags
	from.first = 0
	a.parents[y] = x
	a.merged = append(a.merged, y)
	if to.hint == 0 {
		to.hint = from.hint
	}
}
