package hybrid

// szcheck can be the test of a search, and must then judge only the code that a hybrid has chosen. So for the machines
// that it knows, each object gets a list of its bodies. Package bodylist has the format.

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"math"
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/bodylist"
)

// A bodyLister works out when each body of a selection counts.
type bodyLister struct {
	*selection
	// jumps holds the offset of each slot's first jump.
	jumps map[*entity]int
	// always holds the unpaired code that the selection's data or whole files refer to.
	always map[*atom]bool
}

// newBodyLister returns nil if the machine has no lists.
func (s *selection) newBodyLister() *bodyLister {
	if s.arch.bodyListReloc == 0 {
		return nil
	}
	l := &bodyLister{selection: s, jumps: map[*entity]int{}, always: map[*atom]bool{}}
	for item, jump := range s.boardJumps {
		l.jumps[s.itemEntities[item]] = jump
	}
	var roots []*atom
	for a := range s.atoms {
		existsOnce := a.kind == constructors || a.kind.isData() && (a.entity.isShared() || a.entity.inUnpairedSet)
		if existsOnce && s.wins(a) {
			roots = append(roots, a.targets()...)
		}
	}
	for _, whole := range s.wholeFiles {
		from := s.winner(&whole.group)
		for _, symbol := range whole.files[from].Symbols {
			if !symbol.Local() {
				roots = append(roots, s.globals[from][symbol.Name].atom())
			}
		}
	}
	for _, a := range unpairedCode(roots) {
		l.always[a] = true
	}
	return l
}

func (a *atom) targets() (targets []*atom) {
	for _, r := range a.refs {
		targets = append(targets, r.target)
	}
	return targets
}

// unpairedCode returns that which is among some atoms, or is reached through those that are one side's own data.
func unpairedCode(pending []*atom) (found []*atom) {
	seen := map[*atom]bool{}
	for len(pending) > 0 {
		a := pending[0]
		pending = pending[1:]
		switch {
		case a == nil || seen[a]:
		case a.kind == code && !a.entity.isFunction():
			found = append(found, a)
		case a.kind.isData() && !a.entity.isShared():
			pending = append(pending, a.targets()...)
		}
		seen[a] = true
	}
	return found
}

func (a *atom) bodyID() uint32 { return uint32(2*a.entity.id) + uint32(a.in.side) }

// addList lists the bodies of an input in its edited copy.
func (l *bodyLister) addList(in *input, out *elfedit.File) {
	if l == nil {
		return
	}
	lists := newBodyLists(out, l.arch)
	for section, atoms := range in.atoms {
		if len(atoms) == 0 || atoms[0].kind != code || atoms[0].discarded {
			continue
		}
		// Calls within a section have no relocations, so each of its functions needs the unpaired ones: the first
		// directly, and the rest through that.
		mates := unpairedCode(atoms)
		for _, a := range atoms {
			needed := append(a.targets(), mates[:min(len(mates), 1)]...)
			if len(mates) > 0 && a == mates[0] {
				needed = append(needed, mates...)
			}
			lists.add(section, l.describe(a, unpairedCode(needed)))
		}
	}
}

func (l *bodyLister) describe(a *atom, needed []*atom) bodylist.Body {
	body := bodylist.Body{Name: cmp.Or(a.name(), a.header().Name)}
	body.Header = bodylist.Header{Offset: uint32(a.start), Size: uint32(a.size()), ID: a.bodyID()}
	for _, other := range needed {
		body.Needs = append(body.Needs, other.bodyID())
	}
	switch {
	case l.isSwitched(a.entity):
		body.Choice = [...]bodylist.Choice{good: bodylist.IfJumpKept, bad: bodylist.IfJumpBypassed}[a.in.side]
		body.Jump = uint32(l.jumps[a.entity])
		body.Bypass = binary.LittleEndian.Uint32(l.arch.bypass())
	case l.always[a], a.entity.isFunction() && l.wins(a):
		body.Choice = bodylist.Always
	}
	return body
}

// listAbandoned lists the functions of a whole file that have given way to another file's.
func (p *Program) listAbandoned(f *elfedit.File, functions []elfedit.Symbol) {
	if p.arch.bodyListReloc == 0 {
		return
	}
	lists := newBodyLists(f, p.arch)
	for _, s := range functions {
		header := bodylist.Header{Offset: uint32(s.Value), Size: uint32(s.Size), ID: math.MaxUint32}
		lists.add(s.Section, bodylist.Body{Header: header, Name: s.Name})
	}
}

// bodyLists are the sections that hold an object's list. A group has its own, since a link may discard it.
type bodyLists struct {
	file      *elfedit.File
	relocType uint32
	groupOf   map[int]*elfedit.Group // by section
	sections  map[*elfedit.Group]int
}

func newBodyLists(f *elfedit.File, arch *arch) *bodyLists {
	lists := &bodyLists{f, arch.bodyListReloc, map[int]*elfedit.Group{}, map[*elfedit.Group]int{}}
	for i, g := range f.Groups {
		for _, member := range g.Members {
			lists.groupOf[member] = &f.Groups[i]
		}
	}
	return lists
}

func (l *bodyLists) add(section int, body bodylist.Body) {
	group := l.groupOf[section]
	if l.sections[group] == 0 {
		l.sections[group] = l.file.AddSection(elfedit.Section{Name: bodylist.Section, Type: elf.SHT_PROGBITS, Align: 4})
		if group != nil {
			group.Members = append(slices.Clip(group.Members), l.sections[group])
		}
	}
	list := &l.file.Sections[l.sections[group]]
	base := l.file.AddSymbol(elfedit.Symbol{Type: elf.STT_SECTION, Section: section})
	list.Relocs = append(list.Relocs, elfedit.Reloc{Offset: list.Size, Type: l.relocType, Symbol: base})
	list.Data = body.Append(list.Data)
	list.Size = uint64(len(list.Data))
}
