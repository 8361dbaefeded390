package hybrid

// An interpreter may keep its labels as differences, which need no relocations:
//
//	static const int offsets[] = {&&add - &&add, &&sub - &&add};
//	goto *(&&add + offsets[op]);
//
// Such a table fits one body only, yet looks like any other datum. It shows by its circumstances: the
// two sides give it different bytes, and a function that uses it takes the address of a label.

import (
	"slices"
	"strings"
)

// joinLabelTables has each side keep its copy of those of a function's data that may hold differences
// between its labels.
func (g *grouping) joinLabelTables(function *atom) {
	mayBeTable := func(r ref) bool { return r.target != nil && g.mayHoldLabels(r.target) }
	if !slices.ContainsFunc(function.refs, mayBeTable) || !function.takesLabelAddress() {
		return
	}
	for _, r := range function.refs {
		if mayBeTable(r) {
			join(function.entity, r.target.entity)
			g.markPerSide(r.target.entity)
		}
	}
}

// mayHoldLabels reports whether an atom may be a function's own datum, and differs between the sides.
func (g *grouping) mayHoldLabels(a *atom) bool {
	isOwn := !a.isGlobal() || strings.HasPrefix(a.entity.name, "_ZZ")
	return a.kind.isData() && isOwn && g.differs(a.entity)
}

// takesLabelAddress reports whether a function, or a static that it uses, holds an address inside it.
func (a *atom) takesLabelAddress() bool {
	pointsInside := func(r ref) bool { return r.target == a && r.route == intoBody }
	for _, r := range a.refs {
		if pointsInside(r) {
			return true
		}
		isDatum := r.target != nil && r.target.kind.isData() && r.target.entity.name != "" && !r.target.isGlobal()
		if isDatum && len(r.target.refs) > 0 && pointsInside(r.target.refs[0]) {
			return true
		}
	}
	if a.in.arch.omittedReloc == nil {
		return false
	}
	for at := range len(a.bytes()) {
		o, ok := a.in.unrelocatedAddress(a.section, int(a.start)+at)
		target := uint64(o.target)
		if ok && target > a.start && target < a.end {
			return true
		}
	}
	return false
}
