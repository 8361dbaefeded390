package hybrid

import (
	"context"
	"debug/elf"
	"fmt"
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
)

// Link writes an executable in which the given items, and the rest of their groups, come from the
// bad side and all else from the good. The numbers are indices into [Program.Items].
func (p *Program) Link(ctx context.Context, driver Driver, badItems []int, output string) error {
	s, err := p.selection(badItems)
	if err != nil {
		return err
	}
	return driver.link(ctx, s.objects, output)
}

// selection says where each part of a hybrid comes from.
type selection struct {
	*Program
	badGroups map[*entity]bool // by root
	// board, if there is one, provides the functions in place of either side.
	board *elfedit.File
}

func (p *Program) selection(badItems []int) (*selection, error) {
	s := &selection{Program: p, badGroups: map[*entity]bool{}}
	for _, i := range badItems {
		if i < 0 || i >= len(p.choices) {
			return nil, fmt.Errorf("there is no item %d among %d", i, len(p.choices))
		}
		s.badGroups[p.choices[i].root()] = !p.items[i].Missing
	}
	return s, nil
}

// winner returns the side that provides an entity.
func (s *selection) winner(e *entity) side {
	if s.badGroups[e.root()] {
		return bad
	}
	// A piece of a section cannot be realigned, but an equal constant can stand in for it.
	if a := e.first(); e.shared() && a.kind == constant && a.header().Has(elf.SHF_MERGE) &&
		e.atoms[bad].alignment() > a.alignment() && e.same() {
		return bad
	}
	return good
}

func (s *selection) wins(a *atom) bool {
	return s.winner(a.entity) == a.in.side && (s.board == nil || !a.entity.isFunction())
}

func (a *atom) alignment() uint64 {
	if a.start == 0 || a.header().Has(elf.SHF_MERGE) {
		return a.header().Align
	}
	return min(a.header().Align, a.start&-a.start)
}

// objects yields both sides' objects, edited, one at a time. They keep the order of the inputs,
// and so do the constructors.
func (s *selection) objects(yield func(*elfedit.File) bool) {
	for unit := range s.inputs[good] {
		if whole := s.wholes[unit]; whole != nil {
			if !yield(s.deferring(whole.files[s.winner(&whole.group)])) {
				return
			}
			continue
		}
		for _, inputs := range s.inputs {
			e := editor{selection: s, in: inputs[unit], out: inputs[unit].Clone(), aliases: map[*entity]int{}, starts: map[int]int{}}
			e.separateGroups()
			e.weaken()
			for a := range e.in.all {
				e.provide(a)
				e.redirect(a)
			}
			e.dropLosingData()
			if !yield(e.out) {
				return
			}
		}
	}
	if s.board != nil {
		yield(s.board)
	}
}

// editor rewrites one object for a selection.
type editor struct {
	*selection
	in      *input
	out     *elfedit.File
	aliases map[*entity]int // symbols added so far
	starts  map[int]int     // section symbols added so far
}

// separateGroups renames the bad side's COMDAT groups, so that the system linker keeps one copy
// from each side, and symbols alone decide between them.
func (e *editor) separateGroups() {
	if e.in.side == bad {
		e.renameGroups(e.out, ".Lsz.bad.")
	}
}

func (p *Program) renameGroups(f *elfedit.File, prefix string) {
	for i, g := range f.Groups {
		if g.Comdat && len(g.Members) > 0 && !p.arch.isHelper(f.SignatureOf(g)) {
			f.Groups[i].Signature = f.AddSymbol(elfedit.Symbol{Name: prefix + f.SignatureOf(g), Section: g.Members[0]})
		}
	}
}

// weaken makes this object's global symbols yield wherever the other side, or the switchboard,
// provides them.
func (e *editor) weaken() {
	for i := range e.in.Symbols {
		symbol := &e.out.Symbols[i]
		if symbol.Local() || symbol.Section == elfedit.Undefined {
			continue
		}
		own, rival := e.globals[e.in.side][symbol.Name], e.globals[e.in.side.other()][symbol.Name]
		if !e.yields(own, rival) {
			continue
		}
		if a := own.atom(); a != nil && a.kind == code && rival.in != nil &&
			own.entry().Bind == elf.STB_GLOBAL && rival.entry().Bind == elf.STB_GLOBAL {
			symbol.Bind = elf.STB_WEAK
			continue
		}
		// A weak definition could beat a winner that is weak too, and losing data are dropped.
		undefine(symbol)
	}
}

func (e *editor) yields(own, rival definition) bool {
	switch a := own.atom(); {
	case a != nil && a.entity.isFunction() && (e.board != nil || rival.in == nil && a.isEntry(own.entry())):
		return !e.wins(a)
	case rival.in == nil || own.in == nil:
		return false
	case own.entry().Section == elfedit.Common && rival.entry().Section == elfedit.Common:
		return false // the system linker merges them, at the larger alignment
	case a == nil || rival.atom() == nil: // common or absolute
		return e.in.side == bad
	default:
		return !e.wins(a)
	}
}

// undefine turns a definition into a reference.
func undefine(s *elfedit.Symbol) {
	if s.Type != elf.STT_TLS {
		s.Type = elf.STT_NOTYPE
	}
	s.Bind, s.Section, s.Value, s.Size = elf.STB_GLOBAL, elfedit.Undefined, 0, 0
}

// alias is a reference to the unique global name by which statics, local aliases and literals are
// reached from both sides. It is hidden, so that references bind as locally as they did before.
func (e *entity) alias() elfedit.Symbol {
	s := hidden(fmt.Sprintf("%s.sz.%d", e.name, e.id))
	if e.literal {
		s.Name = fmt.Sprintf(".Lsz.%d", e.id)
	}
	if e.first().header().Has(elf.SHF_TLS) {
		s.Type = elf.STT_TLS
	}
	return s
}

// body is a reference to one side's code for a function, which the switchboard jumps to.
func (e *entity) body(s side) elfedit.Symbol { return hidden(fmt.Sprintf("%s.%v.%d", e.name, s, e.id)) }

func hidden(name string) elfedit.Symbol {
	return elfedit.Symbol{Name: name, Bind: elf.STB_GLOBAL, Other: uint8(elf.STV_HIDDEN)}
}

// define turns a reference into a definition of the atom.
func (a *atom) define(s *elfedit.Symbol) {
	s.Section, s.Value, s.Size = a.section, a.start, a.size()
	if a.kind == code {
		s.Type = elf.STT_FUNC
	} else if s.Type != elf.STT_TLS {
		s.Type = elf.STT_OBJECT
	}
}

func (e *editor) aliasOf(target *entity) int {
	if e.aliases[target] == 0 {
		e.aliases[target] = e.out.AddSymbol(target.alias())
	}
	return e.aliases[target]
}

// provide gives an atom the names and the alignment that the other objects count on.
func (e *editor) provide(a *atom) {
	if e.board != nil && a.entity.isFunction() {
		body := a.entity.body(e.in.side)
		a.define(&body)
		e.out.AddSymbol(body)
	}
	if !a.entity.shared() || !e.wins(a) {
		return
	}
	if a.kind == code {
		e.adoptNames(a)
	}
	if a.entity.aliased {
		alias := e.aliasOf(a.entity)
		a.define(&e.out.Symbols[alias])
	}
	if section := &e.out.Sections[a.section]; !section.Has(elf.SHF_MERGE) {
		section.Align = max(section.Align, a.entity.atoms[e.in.side.other()].alignment())
	}
}

func (a *atom) isEntry(s *elfedit.Symbol) bool { return s.Value == a.start }

// adoptNames gives a function the global names that only its loser has. One compiler may give a
// C++ constructor a name that another does not.
func (e *editor) adoptNames(a *atom) {
	loser := a.entity.atoms[e.in.side.other()]
	for _, i := range loser.symbols {
		if s := loser.in.Symbols[i]; !s.Local() && loser.isEntry(&s) && e.globals[e.in.side][s.Name].in == nil {
			a.define(&s)
			e.out.AddSymbol(s)
		}
	}
}

// redirected reports whether a reference must go through its target's alias.
func (r ref) redirected() bool { return r.route == local && r.target.entity.shared() }

// redirect points references at the selected definition, and keeps those that are about this
// side's own code from following a symbol to the other's.
func (e *editor) redirect(a *atom) {
	for _, r := range a.refs {
		switch reloc := &e.out.Sections[a.section].Relocs[r.reloc]; {
		case r.redirected():
			reloc.Symbol, reloc.Addend = e.aliasOf(r.target.entity), r.addend
		case r.route == intoBody && !e.in.Symbols[reloc.Symbol].Local():
			section := r.target.section
			if e.starts[section] == 0 {
				e.starts[section] = e.out.AddSymbol(elfedit.Symbol{Type: elf.STT_SECTION, Section: section})
			}
			reloc.Symbol, reloc.Addend = e.starts[section], int64(r.target.start)+r.addend
		}
	}
}

// dropLosingData empties the sections that hold only losing data. Being unreferenced is not
// enough, since programs walk whole sections: constructors, or __start_NAME to __stop_NAME.
func (e *editor) dropLosingData() {
	needed := func(a *atom) bool {
		switch {
		case a.discarded || a.kind == code || a.kind == metadata || a.header().Has(elf.SHF_MERGE):
			return true
		case a.kind == constructors || a.entity.walked:
			return e.wins(a)
		}
		return !a.entity.shared() || e.wins(a)
	}
	dropped := make([]bool, len(e.in.atoms))
	for i, atoms := range e.in.atoms {
		dropped[i] = len(atoms) > 0 && !slices.ContainsFunc(atoms, needed)
	}
	for i := range e.out.Symbols {
		if s := &e.out.Symbols[i]; s.Section > 0 && !s.Local() {
			dropped[s.Section] = false // it has a name that the winner lacks
		}
	}
	for i := range dropped {
		if s := &e.out.Sections[i]; dropped[i] {
			s.Data, s.Size, s.Relocs = nil, 0, nil
		}
	}
	for i := range e.out.Symbols {
		if s := &e.out.Symbols[i]; s.Section > 0 && dropped[s.Section] && s.Type != elf.STT_SECTION {
			s.Value, s.Size = 0, 0
		}
	}
}
