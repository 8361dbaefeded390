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
