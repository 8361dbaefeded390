package hybrid

import "strings"

// isWalkable reports whether a program can go through an atom's section, from __start_NAME to
// __stop_NAME. Linkers define those if the name is an identifier.
func (a *atom) isWalkable() bool {
	return (a.kind == constant || a.kind == state) && !strings.ContainsAny(a.header().Name, ".-")
}

// groupWalked takes a file's part of such a section from one side, if some of it has no partner.
// A walk would otherwise meet both sides' copies. It runs once all pairing is done.
func (p *Program) groupWalked() {
	type part struct {
		unit    int
		section string
	}
	parts := map[part]*entity{}
	for a := range p.atoms {
		if a.isWalkable() && !a.entity.paired() {
			parts[part{a.in.unit, a.header().Name}] = a.entity
		}
	}
	if len(parts) == 0 {
		return
	}
	for a := range p.atoms {
		if first := parts[part{a.in.unit, a.header().Name}]; first != nil {
			join(first, a.entity)
			a.entity.walked = true
		}
	}
	p.group() // so that their users follow
}
