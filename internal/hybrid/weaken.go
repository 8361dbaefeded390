package hybrid

// A hybrid is linked from both sides' objects, so everything is defined twice. The system linker must
// be left with one choice for each entity, the winner, and every reference must lead there.
//
// For a global it is enough to weaken the losing definition. A reference to a static never reaches the
// linker's symbol table, so the static is promoted: the winner gets a hidden global name, and both
// sides' relocations are pointed at that. With a bad f and a good static g:
//
//	            good object             bad object
//	before      f: global, calls g      f: global, calls g
//	            g: local                g: local
//	after       f: weak, calls g.sz.7   f: global, calls g.sz.7
//	            g.sz.7: hidden          g.sz.7: undefined
//
// Losing code stays in the objects, unreferenced. Losing data are emptied.

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

// editor rewrites one object for a selection.
type editor struct {
	*selection
	in  *input
	out *elfedit.File
	// These hold the symbols added to out so far.
	promotedSymbols map[*entity]int
	ifuncSymbols    map[*entity]int
	sectionSymbols  map[int]int
	spanSymbols     map[string]int
}

// edit returns a copy of an input that is fit to link for this selection.
func (s *selection) edit(in *input) *elfedit.File {
	e := editor{
		selection:       s,
		in:              in,
		out:             in.Clone(),
		promotedSymbols: map[*entity]int{},
		ifuncSymbols:    map[*entity]int{},
		sectionSymbols:  map[int]int{},
		spanSymbols:     map[string]int{},
	}
	if in.side == bad {
		// The system linker then keeps one copy from each side, and symbols alone decide between them.
		s.renameComdatGroups(e.out, ".Lsz.bad.")
	}
	e.weakenLosers()
	e.hideOtherInitialisers()
	for a := range in.keptAtoms {
		e.export(a)
		e.redirect(a)
	}
	e.dropLosingData()
	e.preventFolding()
	return e.out
}

// renameComdatGroups puts a prefix before the signatures of a file's COMDAT groups.
func (p *Program) renameComdatGroups(f *elfedit.File, prefix string) {
	for i, g := range f.Groups {
		signature := f.SignatureOf(g)
		if g.Comdat && len(g.Members) > 0 && !p.arch.isThunk(signature) {
			f.Groups[i].Signature = f.AddSymbol(elfedit.Symbol{Name: prefix + signature, Section: g.Members[0]})
		}
	}
}

// weakenLosers makes this object's global symbols give way wherever the other side, or the
// switchboard, provides them.
func (e *editor) weakenLosers() {
	for i := range e.in.Symbols {
		symbol := &e.out.Symbols[i]
		if symbol.Local() || !symbol.Defined() {
			continue
		}
		own := e.globals[e.in.side][symbol.Name]
		other := e.globals[e.in.side.other()][symbol.Name]
		isWrapped := e.isWrapped(symbol.Name)
		a := own.atom()
		switch {
		case !e.loses(own, other):
			if isWrapped && own == (definition{e.in, i}) {
				symbol.Bind = elf.STB_GLOBAL
			}
		case isWrapped, a != nil && a.kind == code && own.isStrong() && other.isStrong():
			symbol.Bind = elf.STB_WEAK
		default:
			// A weak definition could beat a winner that is weak too, and losing data are dropped.
			undefine(symbol)
		}
	}
}

// hideOtherInitialisers keeps this side's code from the initialiser (_ZTH) of a thread-local variable that
// only the other side sets up at run time. The reference is weak, and must stay null.
func (e *editor) hideOtherInitialisers() {
	for i := range e.in.Symbols {
		s := &e.out.Symbols[i]
		if s.Bind != elf.STB_WEAK || s.Defined() || !strings.HasPrefix(s.Name, "_ZTH") {
			continue
		}
		if !e.globals[e.in.side][s.Name].exists() && e.globals[e.in.side.other()][s.Name].exists() {
			s.Name += ".absent"
		}
	}
}

func (d definition) isStrong() bool { return d.exists() && d.entry().Bind == elf.STB_GLOBAL }

// loses reports whether this side's definition of a global must give way. other is the other side's.
func (e *editor) loses(own, other definition) bool {
	a := own.atom()
	if a != nil && a.entity.isFunction() {
		// The winner defines such a name even if it lacks it: see copyLoserNames.
		isOwnAlias := !other.exists() && a.startsAt(own.entry())
		if e.board != nil || isOwnAlias {
			return !e.wins(a)
		}
	}
	switch {
	case !own.exists() || !other.exists():
		return false
	case own.entry().Section == elfedit.Common && other.entry().Section == elfedit.Common:
		return false // the system linker merges them, at the larger alignment
	case a == nil || other.atom() == nil: // common or absolute
		return e.in.side == bad
	}
	return !e.wins(a)
}

// undefine turns a definition into a reference.
func undefine(s *elfedit.Symbol) {
	if s.Type != elf.STT_TLS {
		s.Type = elf.STT_NOTYPE
	}
	s.Bind = elf.STB_GLOBAL
	s.Section = elfedit.Undefined
	s.Value = 0
	s.Size = 0
}

// define turns a reference into a definition of the atom.
func (a *atom) define(s *elfedit.Symbol) {
	s.Section = a.section
	s.Value = a.start
	s.Size = a.size()
	s.Thumb = a.isThumb
	switch {
	case s.Type == elf.STT_TLS, s.Type == elf.STT_GNU_IFUNC:
	case a.kind == code:
		s.Type = elf.STT_FUNC
	default:
		s.Type = elf.STT_OBJECT
	}
}

// needsPromotion reports whether a reference must go through its target's promoted symbol.
func (r ref) needsPromotion() bool {
	return r.route == borrowed || r.route == viaLocal && r.target.entity.isShared()
}

// markPromoted finds the entities whose winners must define a promoted symbol.
func (p *Program) markPromoted() {
	for a := range p.atoms {
		for _, r := range a.refs {
			if r.needsPromotion() {
				r.target.entity.promoted = true
			}
		}
	}
}

// promotedSymbol is a reference to the unique global name by which statics, local aliases and literals
// are reached from both sides. It is hidden, so that references still bind locally.
func (e *entity) promotedSymbol() elfedit.Symbol {
	var s elfedit.Symbol
	if e.literal {
		s = hiddenReference(fmt.Sprintf(".Lsz.%d", e.id))
	} else {
		s = hiddenReference(fmt.Sprintf("%s.sz.%d", e.name, e.id))
	}
	if e.first().header().Has(elf.SHF_TLS) {
		s.Type = elf.STT_TLS
	}
	return s
}

// bodySymbol is a reference to one side's code for a function, which the switchboard jumps to.
func (e *entity) bodySymbol(s side) elfedit.Symbol {
	return hiddenReference(fmt.Sprintf("%s.%v.%d", e.name, s, e.id))
}

func hiddenReference(name string) elfedit.Symbol {
	return elfedit.Symbol{Name: name, Bind: elf.STB_GLOBAL, Other: uint8(elf.STV_HIDDEN)}
}

// internPromoted returns the index of an entity's promoted symbol, which it adds on first use.
func (e *editor) internPromoted(target *entity) int {
	if e.promotedSymbols[target] == 0 {
		e.promotedSymbols[target] = e.out.AddSymbol(target.promotedSymbol())
	}
	return e.promotedSymbols[target]
}

// internSectionSymbol returns the index of a section symbol, which it adds on first use.
func (e *editor) internSectionSymbol(section int) int {
	if e.sectionSymbols[section] == 0 {
		e.sectionSymbols[section] = e.out.AddSymbol(elfedit.Symbol{Type: elf.STT_SECTION, Section: section})
	}
	return e.sectionSymbols[section]
}

// export gives an atom the names and the alignment that the other objects count on.
func (e *editor) export(a *atom) {
	if e.isSwitched(a.entity) {
		body := a.entity.bodySymbol(e.in.side)
		a.define(&body)
		e.out.AddSymbol(body)
	}
	isLent := a.entity.promoted && !a.entity.isPaired()
	if !isLent && (!a.entity.isShared() || !e.wins(a)) {
		return
	}
	if a.entity.promoted {
		symbol := e.internPromoted(a.entity)
		a.define(&e.out.Symbols[symbol])
		e.exportSpans(a)
	}
	if isLent {
		return
	}
	loser := a.entity.atoms[e.in.side.other()]
	if a.kind == code {
		e.copyLoserNames(a, loser)
		e.exportIfunc(a)
	}
	if section := &e.out.Sections[a.section]; !section.Has(elf.SHF_MERGE) {
		section.Align = max(section.Align, loser.alignment())
	}
}

// copyLoserNames gives a function the global names that only its loser has. One compiler may give a
// C++ constructor a name that another does not.
func (e *editor) copyLoserNames(winner, loser *atom) {
	for _, i := range loser.symbols {
		s := loser.in.Symbols[i]
		if !s.Local() && loser.startsAt(&s) && !e.globals[e.in.side][s.Name].exists() {
			winner.define(&s)
			e.out.AddSymbol(s)
		}
	}
}

// redirect points an atom's local references at the winners. Those into this side's own code must not
// follow a global symbol to the other side's, so they get a section symbol.
func (e *editor) redirect(a *atom) {
	for _, r := range a.refs {
		reloc := &e.out.Sections[a.section].Relocs[r.reloc]
		switch {
		case e.staysOnSide(a, r):
			reloc.Symbol = e.out.AddSymbol(r.target.entity.bodySymbol(e.in.side))
			reloc.Addend = r.addend
		case r.needsPromotion():
			reloc.Symbol = e.internPromoted(r.target.entity)
			reloc.Addend = r.addend
			e.shortenAddend(reloc, r.target.entity)
		case r.route == throughIfunc && r.target.isPaired():
			reloc.Symbol = e.internIfunc(r.target.entity, reloc.Symbol)
		case r.route == intoBody && !e.in.Symbols[reloc.Symbol].Local():
			reloc.Symbol = e.internSectionSymbol(r.target.section)
			reloc.Addend = int64(r.target.start) + r.addend
		case r.target == nil && a.kind == constant && e.in.isDiscardedStatic(reloc.Symbol):
			// Only discarded code uses this constant. But the other side may now keep its section alive.
			*reloc = elfedit.Reloc{Offset: reloc.Offset}
		}
	}
}

func (in *input) isDiscardedStatic(symbol int) bool {
	a := in.atomOf(symbol)
	return a != nil && a.discarded && in.Symbols[symbol].Local()
}

// dropLosingData empties the sections that hold only losing data. Being unreferenced is not enough,
// since programs iterate over whole sections: lists of constructors, and linker sets.
func (e *editor) dropLosingData() {
	dropped := make([]bool, len(e.in.atoms))
	for i, atoms := range e.in.atoms {
		dropped[i] = len(atoms) > 0 && !slices.ContainsFunc(atoms, e.mustKeep)
	}
	for i := range dropped {
		// What describes a datum, as ASan's descriptor does, must be there once too.
		if s := &e.in.Sections[i]; s.Has(elf.SHF_LINK_ORDER) && s.Has(elf.SHF_ALLOC) {
			dropped[i] = dropped[s.Link]
		}
	}
	for i := range e.out.Symbols {
		if s := &e.out.Symbols[i]; s.InSection() && !s.Local() {
			dropped[s.Section] = false // it has a name that the winner lacks
		}
	}
	for i := range dropped {
		if s := &e.out.Sections[i]; dropped[i] {
			s.Data = nil
			s.Size = 0
			s.Relocs = nil
		}
	}
	for i := range e.out.Symbols {
		if s := &e.out.Symbols[i]; s.InSection() && dropped[s.Section] && s.Type != elf.STT_SECTION {
			s.Value = 0
			s.Size = 0
		}
	}
}

// mustKeep reports whether an atom keeps its section from being emptied.
func (e *editor) mustKeep(a *atom) bool {
	switch {
	case a.discarded, a.kind == code, a.kind == metadata, a.header().Has(elf.SHF_MERGE):
		return true
	case a.kind == constructors, a.entity.inUnpairedSet, a.entity.isShared():
		return e.wins(a)
	}
	return true
}
