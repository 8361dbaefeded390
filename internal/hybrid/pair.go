package hybrid

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"
)

// An entity is a function or datum of the program: an atom from each side, or from only one.
type entity struct {
	id    int
	atoms [2]*atom
	name  string
	// bound data cannot be shared. Each side keeps its copy, and its users move as one group.
	bound bool
	// parent links the entities of a group, as a disjoint-set forest.
	parent *entity
	// literal marks a constant that was paired by its content.
	literal bool
	// aliased is set if some reference needs a global name that the compiler did not give.
	aliased bool
	// walked data are linked from one side only, even if they have no partner.
	walked bool
	// missing marks the root of a group that the bad side cannot provide.
	missing bool
}

func (e *entity) paired() bool { return e.atoms[good] != nil && e.atoms[bad] != nil }

// first returns the good side's atom if there is one.
func (e *entity) first() *atom {
	if e.atoms[good] != nil {
		return e.atoms[good]
	}
	return e.atoms[bad]
}

func (e *entity) isFunction() bool { return e.paired() && e.first().kind == code }

// shared reports whether both sides must reach one and the same definition.
func (e *entity) shared() bool { return e.paired() && !e.bound }

// label is a name that an atom goes by.
type label struct {
	name   string
	offset uint64
	global bool
	// private labels are the assembler's. Another compiler may use the name for something else.
	private bool
}

// labels lists an atom's names, the one to show first.
func (a *atom) labels() []label {
	var labels []label
	for _, i := range a.symbols {
		s := &a.in.Symbols[i]
		name, private := s.Name, false
		if s.Local() {
			name, private = strings.CutPrefix(name, ".L")
		}
		// Untyped locals mark places, such as the start of an exception table.
		if name != "" && !isLocalAlias(name) && (s.Type != elf.STT_NOTYPE || !s.Local()) {
			labels = append(labels, label{name, s.Value - a.start, !s.Local(), private})
		}
	}
	if len(labels) == 0 && len(a.in.atoms[a.section]) == 1 {
		// A private definition has no symbol, but its section is named after it.
		if _, name, ok := strings.Cut(a.header().Name, "..L"); ok {
			return []label{{name: name, private: true}}
		}
	}
	if len(labels) > 1 {
		rank := func(l label) int {
			return slices.Index([]bool{strings.HasSuffix(a.header().Name, "."+l.name), l.offset == 0, true}, true)
		}
		slices.SortStableFunc(labels, func(x, y label) int { return rank(x) - rank(y) })
	}
	return labels
}

func isLocalAlias(name string) bool {
	return strings.HasSuffix(name, "$local") || strings.HasSuffix(name, ".localalias")
}

// identifies reports whether the label means the same thing on both sides.
func (l label) identifies(a *atom) bool {
	if a.in.cut != SameIR && !l.global && (isMadeUp(l.name) || l.private || a.kind == state && a.in.cut == ByCalls) {
		return false
	}
	return !strings.HasPrefix(l.name, "__unnamed_") && (!l.private || a.kind != constant)
}

// initialisers are the functions that a compiler writes to set up a file's variables. They belong
// with the data, since another compiler may have done some of their work in advance.
var initialisers = []string{"_GLOBAL__sub_", "__cxx_global_", "_Z41__static_initialization_and_destruction_", "__tcf_"}

// isMadeUp reports whether another run of a compiler may give a static's name to something else:
// a clone such as f.isra.0, a part such as f.cold, or a function's own variable such as n.2.
func isMadeUp(name string) bool {
	return unnumbered(name) != name || strings.HasSuffix(name, ".cold") || startsWithAny(name, initialisers)
}

func unnumbered(name string) string {
	if rest, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "."); ok {
		return rest
	}
	return name
}

// sourceName is what the program calls a variable: n, for gcc's n.2 and clang's f.n.
func sourceName(name string) string {
	name = unnumbered(name)
	return name[strings.LastIndex(name, ".")+1:]
}

func (p *Program) newEntity(goodAtom, badAtom *atom) *entity {
	e := &entity{id: len(p.entities), atoms: [2]*atom{goodAtom, badAtom}}
	for _, a := range e.atoms {
		if a == nil {
			continue
		}
		a.entity = e
		if e.name == "" {
			if labels := a.labels(); len(labels) > 0 {
				e.name = labels[0].name
			}
		}
	}
	p.entities = append(p.entities, e)
	return e
}

// pairByName matches globals across the whole program, and statics within their file.
func (p *Program) pairByName(unit int) {
	statics := map[string]*atom{}
	for a := range p.inputs[bad][unit].all {
		for _, l := range a.labels() {
			if l.identifies(a) {
				statics[l.name] = a
			}
		}
	}
	for a := range p.inputs[good][unit].all {
		for _, l := range a.labels() {
			partner := statics[l.name]
			if l.global {
				partner = p.globals[bad][l.name].atom()
			}
			if l.identifies(a) && partner != nil && partner.entity == nil && interchangeable(a, partner) {
				p.newEntity(a, partner)
				break
			}
		}
	}
}

// interchangeable reports whether references to one atom would be right for the other.
func interchangeable(a, b *atom) bool {
	if a.kind > state || b.kind > state || (a.kind == code) != (b.kind == code) ||
		a.header().Has(elf.SHF_TLS) != b.header().Has(elf.SHF_TLS) {
		return false
	}
	if a.isPrivate() || b.isPrivate() {
		return false
	}
	if a.kind != code && a.in.cut != SameIR && !a.exported() {
		// A compiler may shrink a static variable, or find that nothing needs to write to it.
		if a.size() != b.size() || a.kind != b.kind && a.in.constructors() == nil && b.in.constructors() == nil {
			return false
		}
	}
	return a.kind == code || slices.Equal(a.layout(), b.layout())
}

func (a *atom) isPrivate() bool {
	return len(a.in.private) > 0 && !a.exported() && slices.ContainsFunc(a.symbols, func(i int) bool {
		_, found := slices.BinarySearch(a.in.private, a.in.Symbols[i].Name)
		return found
	})
}

// exported reports whether other files can refer to the atom.
func (a *atom) exported() bool {
	return slices.ContainsFunc(a.symbols, func(i int) bool { return !a.in.Symbols[i].Local() })
}

// layout describes an atom that holds several data. It is empty for a single datum.
func (a *atom) layout() []string {
	var layout []string
	for _, l := range a.labels() {
		if l.offset != 0 && l.identifies(a) {
			layout = append(layout, fmt.Sprint(l.offset, l.name))
		}
	}
	slices.Sort(layout)
	return layout
}

// pairBy matches those unpaired atoms of a file whose key is unique on each side. An empty key
// leaves an atom out.
func (p *Program) pairBy(unit int, key func(*atom) string) {
	type match struct {
		atoms [2]*atom
		count [2]int
	}
	byKey := map[string]*match{}
	var matches []*match
	for s := range p.inputs {
		for a := range p.inputs[s][unit].all {
			if a.entity != nil && (a.entity.paired() || a.entity.bound) {
				continue
			}
			k := key(a)
			if k == "" {
				continue
			}
			if byKey[k] == nil {
				byKey[k] = &match{}
				matches = append(matches, byKey[k])
			}
			byKey[k].atoms[s] = a
			byKey[k].count[s]++
		}
	}
	for _, m := range matches {
		if m.count == [2]int{1, 1} && interchangeable(m.atoms[good], m.atoms[bad]) {
			p.newEntity(m.atoms[good], m.atoms[bad]).literal = m.atoms[good].kind == constant
		}
	}
}

// usage describes, for each atom of a file, which paired entities refer to it.
func (p *Program) usage(unit int) func(*atom) string {
	users := map[*atom][]int{}
	for s := range p.inputs {
		for a := range p.inputs[s][unit].all {
			for _, r := range a.refs {
				if r.route != local || a.entity == nil || !a.entity.paired() {
					continue
				}
				if target := r.target.entity; target == nil || !target.paired() {
					users[r.target] = append(users[r.target], a.entity.id)
				}
			}
		}
	}
	return func(a *atom) string {
		if len(users[a]) == 0 {
			return ""
		}
		return fmt.Sprint(a.size(), slices.Compact(slices.Sorted(slices.Values(users[a]))))
	}
}

// pairByUse matches variables that have no name in common by their size and their users, and
// between two runs of a compiler by what is left of the name too.
func (p *Program) pairByUse(unit int) {
	usage := p.usage(unit)
	p.pairBy(unit, func(a *atom) string {
		if a.kind != state || len(a.in.atoms[a.section]) > 1 && len(a.symbols) == 0 {
			return ""
		}
		switch users, labels := usage(a), a.labels(); {
		case a.in.cut == SameIR:
			return users
		case a.in.cut == ByCalls || users == "" || len(labels) != 1:
			return ""
		default:
			return users + sourceName(labels[0].name)
		}
	})
}

// pairByContent matches literals, so that a string has one address whichever side takes it.
// Equal literals are told apart by their names, or else by their users.
func (p *Program) pairByContent(unit int) {
	name := func(a *atom) string { return a.entity.name }
	nothing := func(*atom) string { return "" }
	for _, detail := range []func(*atom) string{name, p.usage(unit), nothing} {
		p.pairBy(unit, func(a *atom) string {
			if a.kind != constant || isExceptionTable(a.header()) || a.exported() {
				return ""
			}
			return string(digest(a)[:]) + detail(a)
		})
	}
}

// adoptUnpaired gives every remaining atom an entity of its own.
func (p *Program) adoptUnpaired(unit int) {
	for s := range p.inputs {
		for a := range p.inputs[s][unit].all {
			if a.entity == nil {
				var atoms [2]*atom
				atoms[s] = a
				p.newEntity(atoms[good], atoms[bad])
			}
		}
	}
}
