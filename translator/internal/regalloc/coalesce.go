package regalloc

import "example.com/sz/translator/internal/mir"

// coalesce merges registers into bundles, for the most frequent moves first.
func (a *Global) coalesce() {
	a.renewBudget()
	for _, i := range a.sorter.Sorted() {
		affinity := &a.affinities[i]
		x, y := a.root(affinity.to), a.root(affinity.from)
		// After a longjmp, code runs again that counts on values that seemed dead.
		if x != y && (a.f.ReturnsTwice || !a.merge(x, y)) {
			a.bundles[x].weight += affinity.weight
			a.bundles[y].weight += affinity.weight
		}
	}
}

// merge makes one bundle of two, unless they overlap.
func (a *Global) merge(x, y mir.Reg) bool {
	segments, early, late := a.segments, &a.bundles[x], &a.bundles[y]
	if (early.flags|late.flags)&isHoisted != 0 {
		return false
	}
	if segments[late.first].from < segments[early.first].from {
		x, y, early, late = y, x, late, early
	}
	start, p := segments[late.first].from, early.first
	if segments[early.last].from <= start {
		p = early.last
	} else if a.budget <= 0 {
		return false
	} else if segments[early.finger].from <= start {
		p = early.finger
	}
	for next := segments[p].next; next != 0 && segments[next].from <= start; next = segments[p].next {
		p = next
		a.budget--
	}
	if a.overlap(p, late.first) {
		return false
	}
	early.finger = p
	if end := a.splice(p, late.first); end != 0 {
		early.last = end
	} else if segments[late.last].to > segments[early.last].to {
		early.last = late.last
	}
	early.constant = 0
	a.absorb(x, y)
	return true
}

func (a *Global) overlap(p, q uint32) bool {
	for segments := a.segments; p != 0 && q != 0; a.budget-- {
		switch {
		case segments[p].to <= segments[q].from:
			p = segments[p].next
		case segments[q].to <= segments[p].from:
			q = segments[q].next
		default:
			return true
		}
	}
	return false
}

// splice sorts the list q into the one that goes on from p, and joins the segments that touch.
// It gives the last segment if it got that far, and otherwise zero.
func (a *Global) splice(p, q uint32) uint32 {
	segments := a.segments
	for rest := segments[p].next; q != 0; {
		if rest != 0 && segments[rest].from < segments[q].from {
			rest, q = q, rest
		}
		next := segments[q].next
		if segments[p].to == segments[q].from {
			segments[p].to = segments[q].to
		} else {
			segments[p].next, p = q, q
		}
		q = next
		if q == 0 || rest == 0 {
			segments[p].next = q | rest
			if q|rest != 0 {
				return 0
			}
			break
		}
	}
	return p
}

// absorb gives x all that is known of y but its segments.
func (a *Global) absorb(x, y mir.Reg) {
	to, from := &a.bundles[x], &a.bundles[y]
	a.occurrences[to.lastOccurrence].next, to.lastOccurrence = from.firstOccurrence, from.lastOccurrence
	to.weight, to.class, to.flags = to.weight+from.weight, max(to.class, from.class), to.flags|from.flags
	from.parent = x
	if to.hint == 0 {
		to.hint = from.hint
	}
}
