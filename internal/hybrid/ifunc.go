package hybrid

// An ifunc is a symbol at its resolver's address, which stands for the function that the resolver
// returns. Multiversioned functions are ifuncs too. The resolver is the entity, and the versions that
// the sides name differently are parts of it.
//
// Each ifunc symbol gets an address of its own from the system linker, and the sides may not agree on
// its name or binding: gcc's _Z5_Z1fvv is clang's _Z1fv.ifunc. So references go through one symbol: a
// global that both sides have, or else a promoted one that is an ifunc as well.

import (
	"debug/elf"
	"fmt"
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
)

func (a *atom) isResolver() bool {
	return slices.ContainsFunc(a.symbols, func(i int) bool { return a.in.Symbols[i].Type == elf.STT_GNU_IFUNC })
}

// commonIfuncs lists the global ifuncs that both sides give to a paired resolver.
func (p *Program) commonIfuncs(resolver *entity) (names []string) {
	a := resolver.atoms[good]
	for _, i := range a.symbols {
		s := &a.in.Symbols[i]
		if s.Type == elf.STT_GNU_IFUNC && !s.Local() && p.globals[bad][s.Name].atom() == resolver.atoms[bad] {
			names = append(names, s.Name)
		}
	}
	return names
}

// promotedIfunc returns the symbol that the provider of a resolver must define, if it needs one.
func (p *Program) promotedIfunc(e *entity) (s elfedit.Symbol, isNeeded bool) {
	if !e.isFunction() || !e.first().isResolver() || len(p.commonIfuncs(e)) > 0 {
		return s, false
	}
	s = hiddenReference(fmt.Sprintf("%s.ifunc.sz.%d", e.name, e.id))
	s.Type = elf.STT_GNU_IFUNC
	return s, true
}

// internIfunc returns the index of the symbol through which an ifunc is reached, given the one that a
// relocation has. It adds that on first use.
func (e *editor) internIfunc(resolver *entity, symbol int) int {
	common := e.commonIfuncs(resolver)
	if slices.Contains(common, e.in.Symbols[symbol].Name) {
		return symbol
	}
	if e.ifuncSymbols[resolver] == 0 {
		s, isPromoted := e.promotedIfunc(resolver)
		if !isPromoted {
			s = elfedit.Symbol{Name: common[0], Bind: elf.STB_GLOBAL}
		}
		s.Type = elf.STT_NOTYPE
		e.ifuncSymbols[resolver] = e.out.AddSymbol(s)
	}
	return e.ifuncSymbols[resolver]
}

// exportIfunc defines the promoted ifunc of a winning resolver, if it needs one.
func (e *editor) exportIfunc(a *atom) {
	if promoted, isNeeded := e.promotedIfunc(a.entity); isNeeded {
		a.define(&promoted)
		symbol := e.internIfunc(a.entity, 0)
		e.out.Symbols[symbol] = promoted
	}
}

// joinIfuncUsers joins those who take an ifunc's address, if one side loads it from the GOT and the other
// does not. Some linkers give the one the chosen function, and the other a PLT entry.
func (g *grouping) joinIfuncUsers() {
	type uses struct {
		users              []*entity
		viaGOT, inOtherWay [2]bool // by side
	}
	byResolver := map[*entity]*uses{}
	for a := range g.atoms {
		for _, r := range a.refs {
			if r.route != throughIfunc || a.kind != code {
				continue
			}
			relocType := a.header().Relocs[r.reloc].Type
			if relocType == g.arch.jumpReloc.Type && g.arch.forms[relocType] != pooled {
				continue // a call
			}
			u := byResolver[r.target.entity]
			if u == nil {
				u = &uses{}
				byResolver[r.target.entity] = u
			}
			u.users = append(u.users, a.entity)
			if g.arch.forms[relocType] == viaGOT {
				u.viaGOT[a.in.side] = true
			} else {
				u.inOtherWay[a.in.side] = true
			}
		}
	}
	for _, u := range byResolver {
		if u.viaGOT[good] && u.inOtherWay[bad] || u.viaGOT[bad] && u.inOtherWay[good] {
			g.joinAll(u.users)
		}
	}
}
