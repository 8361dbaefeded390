package hybrid

import "strings"

// isInLinkerSet reports whether a program can iterate over an atom's section, from __start_NAME to
// __stop_NAME. Linkers define those if the name is a C identifier.
func (a *atom) isInLinkerSet() bool {
	return a.kind.isData() && !strings.ContainsAny(a.header().Name, ".-") && !a.isProfileRecord()
}

// groupLinkerSets takes a file's entries in a linker set from one side, if any of them has no partner.
// The program would otherwise find both sides' copies. So do entries that share a section, which is
// emptied whole or not at all. It runs once all pairing is done.
func (p *Program) groupLinkerSets() {
	setOf := func(a *atom) nameInUnit { return nameInUnit{a.in.unit, a.header().Name} }
	unpairedEntry := map[nameInUnit]*entity{}
	for a := range p.atoms {
		if !a.isInLinkerSet() {
			continue
		}
		join(a.in.atoms[a.section][0].entity, a.entity)
		if !a.entity.isPaired() {
			unpairedEntry[setOf(a)] = a.entity
		}
	}
	if len(unpairedEntry) == 0 {
		return
	}
	for a := range p.atoms {
		if entry := unpairedEntry[setOf(a)]; entry != nil {
			join(entry, a.entity)
			a.entity.inUnpairedSet = true
		}
	}
	p.group() // so that their users follow
}
