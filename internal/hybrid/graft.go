package hybrid

// A reducer's candidate is a fragment of a file: some of its definitions, and references to the rest, statics among
// them. Pairing needs two whole files, so a candidate is grafted instead. What it defines replaces the definition of
// that name in the host, an object of the whole file, and the host supplies all that it lacks.
//
//	            host                          candidate
//	before      f: global, calls g            f: global, calls g
//	            g: local                      g: undefined
//	after       f: undefined                  f: global, calls g.sz.graft
//	            g.sz.graft: hidden            g.sz.graft: undefined

import (
	"debug/elf"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

const graftSuffix = ".sz.graft"

type grafter struct {
	arch            *arch
	host, candidate *elfedit.File
	// replacements holds, for each symbol of the host that has lost, the one that its relocations take.
	replacements map[int]int
}

// Graft returns the two objects to link. The host needs a section for each function and datum.
func Graft(host, candidate []byte) (newHost, newCandidate []byte, err error) {
	g := grafter{replacements: map[int]int{}}
	g.host, g.arch, err = readObject(host)
	if err == nil {
		g.candidate, _, err = readObject(candidate)
	}
	if err != nil {
		return nil, nil, err
	}
	g.candidate.RemoveSections(func(s elfedit.Section) bool { // the host's run, and must not run twice
		return s.Type == elf.SHT_INIT_ARRAY || s.Type == elf.SHT_FINI_ARRAY || s.Type == elf.SHT_PREINIT_ARRAY
	})
	definitions := map[string]int{}
	for i, s := range g.host.Symbols {
		if s.InSection() && s.Type != elf.STT_FILE && !g.arch.isMarker(&s) && !g.arch.isThunk(s.Name) {
			definitions[s.Name] = i
		}
	}
	isGrouped := g.candidate.GroupedSections()
	for i, s := range slices.Clone(g.candidate.Symbols) {
		theirs, isShared := definitions[s.Name]
		isNumbered := s.Local() && strings.Contains(s.Name, ".") // such a name means nothing in another compilation
		switch {
		case !isShared || s.Name == "" || isNumbered || s.Type == elf.STT_FILE:
		case s.InSection() && isGrouped[s.Section] && s.Type != elf.STT_FUNC: // the linker keeps one copy
		case s.InSection():
			g.replace(theirs, i)
		case g.host.Symbols[theirs].Local():
			g.lend(theirs, i)
		}
	}
	g.redirectHost()
	g.strengthenInlineFunctions()
	return g.host.Bytes(), g.candidate.Bytes(), nil
}

// promoted returns a global twin of a definition, by which the other object can reach it.
func promoted(s elfedit.Symbol) elfedit.Symbol {
	s.Name += graftSuffix
	s.Bind = elf.STB_GLOBAL
	s.Other = uint8(elf.STV_HIDDEN)
	return s
}

// lend points a reference of the candidate at a static of the host.
func (g *grafter) lend(static, reference int) {
	twin := promoted(g.host.Symbols[static])
	g.host.AddSymbol(twin)
	undefine(&twin)
	g.candidate.Symbols[reference] = twin
}

// replace has a definition of the host, under all its names, give way to the candidate's.
func (g *grafter) replace(loser, winner int) {
	lost := g.host.Symbols[loser]
	if _, isDone := g.replacements[loser]; isDone { // it is an alias of one that has been replaced
		g.candidate.Symbols[winner].Bind = elf.STB_LOCAL
		return
	}
	twin := promoted(g.candidate.Symbols[winner])
	g.candidate.AddSymbol(twin)
	g.candidate.Symbols[winner].Bind = elf.STB_LOCAL // until it is known to be the host's global
	reference := twin
	undefine(&reference)
	replacement := g.host.AddSymbol(reference)
	fillsSection := lost.Value == 0 && lost.Size == g.host.Sections[lost.Section].Size
	for i, name := range g.host.Symbols {
		isElsewhere := name.Section != lost.Section || name.Value != lost.Value
		switch {
		case isElsewhere, name.Type == elf.STT_SECTION && !fillsSection:
		case name.Local():
			g.replacements[i] = replacement
		default:
			g.takeOver(name, twin, winner)
			g.host.Symbols[i].Bind = elf.STB_LOCAL // the host's debug information and groups still refer to it
			undefine(&name)
			g.replacements[i] = g.host.AddSymbol(name)
		}
	}
}

// takeOver gives the candidate's definition a global name of the host's.
func (g *grafter) takeOver(name, definition elfedit.Symbol, winner int) {
	definition.Name = name.Name
	definition.Bind = name.Bind
	definition.Other = name.Other
	if name.Name == g.candidate.Symbols[winner].Name {
		g.candidate.Symbols[winner] = definition
	} else {
		g.candidate.AddSymbol(definition)
	}
}

// redirectHost leaves alone what describes the losing bodies, which stay in the object.
func (g *grafter) redirectHost() {
	for _, section := range g.host.Sections {
		if !section.Has(elf.SHF_ALLOC) || section.Has(elf.SHF_LINK_ORDER) || section.Name == ".eh_frame" {
			continue
		}
		for i, reloc := range section.Relocs {
			if replacement, ok := g.replacements[reloc.Symbol]; ok {
				section.Relocs[i].Symbol = replacement
			}
		}
	}
}

// strengthenInlineFunctions has the candidate's copy of each win over those of the program's other files.
func (g *grafter) strengthenInlineFunctions() {
	f := g.candidate
	isGrouped := f.GroupedSections()
	for i, s := range f.Symbols {
		if s.Bind == elf.STB_WEAK && s.Type == elf.STT_FUNC && s.InSection() && isGrouped[s.Section] {
			f.Symbols[i].Bind = elf.STB_GLOBAL
		}
	}
	isCode := func(section int) bool { return f.Sections[section].Has(elf.SHF_EXECINSTR) }
	for i, group := range f.Groups {
		if !g.arch.isThunk(f.SignatureOf(group)) && slices.ContainsFunc(group.Members, isCode) {
			signature := elfedit.Symbol{Name: f.SignatureOf(group) + graftSuffix, Section: group.Members[0]}
			f.Groups[i].Signature = f.AddSymbol(signature)
		}
	}
}
