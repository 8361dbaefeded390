package hybrid

// A function can come from either side only if we know which atom of the other side is the same
// function, and a variable can exist once only if we know its other copy. Names do not always tell:
//
//	int next(void) { static int n; puts("next"); return n++; }
//
//	gcc      next    n.0       .LC0
//	clang    next    next.n    .L.str
//
// So these passes match what is left by the one before:
//
//   - pairByName matches next, by a name that means the same on both sides.
//   - pairContained, in contained.go, matches the procedures that Fortran nests in others.
//   - pairByPointer matches what the two copies of a datum point to, such as a compound literal.
//   - pairByUse matches n.0 with next.n: they have one size, and only next refers to them.
//   - pairByContent matches the strings. It compares digests, so it runs after grouping.
//
// A wrong match would break the program, and a missed one only makes a group larger. So a match by
// use or content must be the only one possible, and the atoms must always be interchangeable.

import (
	"debug/elf"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// pairByName matches globals across the whole program, and statics within their file.
func (p *Program) pairByName(unit int) {
	statics := map[string]*atom{}
	for a := range p.inputs[bad][unit].keptAtoms {
		for _, l := range a.labels() {
			if a.isStable(l) {
				statics[l.name] = a
			}
		}
	}
	for a := range p.inputs[good][unit].keptAtoms {
		for _, l := range a.labels() {
			partner := statics[l.name]
			if l.global {
				partner = p.globals[bad][l.name].atom()
			}
			if partner == nil || partner.entity != nil || !a.isStable(l) {
				continue
			}
			if interchangeable(a, partner) {
				p.addEntity([2]*atom{good: a, bad: partner})
				break
			}
			// The name of a local type differs by gcc's asterisk, and is reached through its type_info.
			if a.kind.isData() && !l.global && !strings.HasPrefix(l.name, "_ZTS") {
				a.hasNamesake = true
				partner.hasNamesake = true
			}
		}
	}
}

// pairByPointer matches the variables and lambdas that have no name in common, where one field of a
// paired datum points to them. It goes on to those that the new pairs point to.
func (p *Program) pairByPointer() {
	for i := 0; i < len(p.entities); i++ {
		holders := p.entities[i].atoms
		if !holders[good].kind.isData() || len(holders[good].refs) != len(holders[bad].refs) {
			continue
		}
		for j, fromGood := range holders[good].refs {
			fromBad := holders[bad].refs[j]
			isSameField := holders[good].offsetOf(fromGood) == holders[bad].offsetOf(fromBad)
			if isSameField && fromGood.addend == fromBad.addend && canPairByPointer(fromGood.target, fromBad.target) {
				p.addEntity([2]*atom{good: fromGood.target, bad: fromBad.target})
			}
		}
	}
}

func canPairByPointer(a, b *atom) bool {
	if a == nil || b == nil || a.entity != nil || b.entity != nil || a.in.split == Calls {
		return false
	}
	isLoneStatic := func(x *atom) bool { return x.kind == variable && len(x.symbols) == 1 && !x.isGlobal() }
	areStatics := isLoneStatic(a) && isLoneStatic(b) && a.size() == b.size()
	return (areStatics || a.isInvoker() && b.isInvoker()) && interchangeable(a, b)
}

// pairByUse matches variables that have no name in common by their size and their users, and
// between two runs of a compiler by their name in the source too.
func (p *Program) pairByUse(unit int) {
	usageKey := p.usageKeys(unit)
	p.pairByKey(unit, func(a *atom) string {
		isAnonymousPiece := len(a.symbols) == 0 && !a.fillsSection()
		if a.kind != variable || isAnonymousPiece || a.in.split == Calls {
			return ""
		}
		usage := usageKey(a)
		if usage == "" || a.in.sameIR {
			return usage
		}
		labels := a.labels()
		if len(labels) != 1 {
			return ""
		}
		return usage + sourceName(labels[0].name)
	})
}

// pairByContent matches literals, so that a string has one address whichever side takes it.
// Equal literals are told apart by their names, or else by their users.
func (p *Program) pairByContent(unit int) {
	isUsed := map[*atom]bool{}
	for s := range p.inputs {
		for a := range p.inputs[s][unit].keptAtoms {
			for _, r := range a.refs {
				if r.target != nil && r.target.kind == constant {
					isUsed[r.target] = true
				}
			}
		}
	}
	byName := func(a *atom) string { return a.entity.name }
	byUsage := p.usageKeys(unit)
	byNothing := func(*atom) string { return "" }
	for _, tieBreak := range []func(*atom) string{byName, byUsage, byNothing} {
		p.pairByKey(unit, func(a *atom) string {
			isPadding := a.header().Has(elf.SHF_MERGE) && !isUsed[a] // which would pass for empty strings
			if a.kind != constant || isPadding || isExceptionTable(a.header()) || a.isGlobal() {
				return ""
			}
			return string(a.digest()[:]) + tieBreak(a)
		})
	}
}

// addUnpaired gives every remaining atom an entity of its own.
func (p *Program) addUnpaired(unit int) {
	for s := range p.inputs {
		for a := range p.inputs[s][unit].keptAtoms {
			if a.entity == nil {
				var atoms [2]*atom
				atoms[s] = a
				p.addEntity(atoms)
			}
		}
	}
}

// pairByKey matches those unpaired atoms of a file whose key is unique on each side. An empty key
// leaves an atom out.
func (p *Program) pairByKey(unit int, keyOf func(*atom) string) {
	p.pairUnique(func(yield func(*atom) bool) {
		for s := range p.inputs {
			for a := range p.inputs[s][unit].keptAtoms {
				isTaken := a.entity != nil && (a.entity.isPaired() || a.entity.perSide)
				if !isTaken && !yield(a) {
					return
				}
			}
		}
	}, keyOf)
}

// pairUnique is pairByKey for any atoms.
func (p *Program) pairUnique(atoms iter.Seq[*atom], keyOf func(*atom) string) {
	type match struct {
		atoms [2]*atom
		count [2]int
	}
	byKey := map[string]*match{}
	var matches []*match // in a fixed order
	for a := range atoms {
		key := keyOf(a)
		if key == "" {
			continue
		}
		m := byKey[key]
		if m == nil {
			m = &match{}
			byKey[key] = m
			matches = append(matches, m)
		}
		m.atoms[a.in.side] = a
		m.count[a.in.side]++
	}
	for _, m := range matches {
		isUnique := m.count[good] == 1 && m.count[bad] == 1
		if isUnique && interchangeable(m.atoms[good], m.atoms[bad]) {
			e := p.addEntity(m.atoms)
			e.literal = m.atoms[good].kind == constant
		}
	}
}

// usageKeys returns a key for the unpaired atoms of a file: an atom's size, and the paired entities
// that refer to it. It is empty if none does.
func (p *Program) usageKeys(unit int) func(*atom) string {
	users := p.pairedUsers(unit)
	return func(a *atom) string {
		if len(users[a]) == 0 {
			return ""
		}
		ids := slices.Sorted(slices.Values(users[a]))
		return fmt.Sprint(a.size(), slices.Compact(ids))
	}
}

// pairedUsers returns the paired entities that refer to each unpaired atom of a file.
func (p *Program) pairedUsers(unit int) map[*atom][]int {
	users := map[*atom][]int{}
	for s := range p.inputs {
		for a := range p.inputs[s][unit].keptAtoms {
			if !a.isPaired() {
				continue
			}
			for _, r := range a.refs {
				if r.route == viaLocal && !r.target.isPaired() {
					users[r.target] = append(users[r.target], a.entity.id)
				}
			}
		}
	}
	return users
}

// interchangeable reports whether references to one atom would be right for the other.
func interchangeable(a, b *atom) bool {
	sameTLS := a.header().Has(elf.SHF_TLS) == b.header().Has(elf.SHF_TLS)
	if !sameTLS || a.isPrivate() || b.isPrivate() {
		return false
	}
	if !a.kind.isData() || !b.kind.isData() {
		return a.kind == code && b.kind == code && a.isResolver() == b.isResolver()
	}
	if a.isProfileRecord() {
		return false // it describes one side's instrumentation
	}
	if !a.in.sameIR && !a.isGlobal() {
		// A compiler may shrink a static variable, or find that nothing needs to write to it.
		hasConstructors := a.in.firstConstructors != nil || b.in.firstConstructors != nil
		if a.size() != b.size() || a.kind != b.kind && !hasConstructors {
			return false
		}
	}
	return slices.Equal(a.layout(), b.layout())
}

// isPrivate reports whether the atom is a static that [Unit.Private] lists.
func (a *atom) isPrivate() bool {
	if len(a.in.private) == 0 || a.isGlobal() {
		return false
	}
	return slices.ContainsFunc(a.symbols, func(i int) bool {
		_, found := slices.BinarySearch(a.in.private, a.in.Symbols[i].Name)
		return found
	})
}

// layout describes an atom that holds several data. It is empty for a single datum.
func (a *atom) layout() []string {
	var layout []string
	for _, l := range a.labels() {
		if l.offset != 0 && a.isStable(l) {
			layout = append(layout, fmt.Sprint(l.offset, l.name))
		}
	}
	slices.Sort(layout)
	return layout
}
