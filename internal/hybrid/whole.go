package hybrid

import (
	"debug/elf"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

// A wholeFile is not taken apart: a hybrid has one side's object for it, data and all.
type wholeFile struct {
	// objects are the sides' own. files are those parsed, but the good one stands in for a bad one of IR.
	objects [2][]byte
	files   [2]*elfedit.File
	isLTO   bool
	same    bool
	group   entity // has no atoms
}

func (p *Program) mustStayWhole(unit Unit, files [2]*elfedit.File) bool {
	switch {
	case unit.SameIR && unit.Split != Files:
		return false
	case unit.Split == Files:
		return true
	}
	return p.lacksFunctionSections(files[good]) || p.lacksFunctionSections(files[bad])
}

// lacksFunctionSections reports whether an object was compiled without -ffunction-sections: it has
// symbols in .text, and no function in a section of its own. The first alone could be inline assembly.
// Members of groups don't count, since they have their own sections either way.
func (p *Program) lacksFunctionSections(f *elfedit.File) bool {
	grouped := f.GroupedSections()
	usesText := false
	for i := range f.Symbols {
		s := &f.Symbols[i]
		if !s.InSection() || p.arch.isMarker(s) || grouped[s.Section] {
			continue
		}
		section := f.Sections[s.Section].Name
		if s.Type == elf.STT_FUNC && strings.HasSuffix(section, "."+s.Name) {
			return false
		}
		if section == ".text" {
			usesText = true
		}
	}
	return usesText
}

// functionNames lists the file's functions, less the weak (inline) ones that are in listedWeak. It
// adds its own to those. A file without any still needs an item, which is named after a section.
func (w *wholeFile) functionNames(arch *arch, listedWeak map[string]bool) []string {
	var names []string
	for _, f := range w.files {
		for i := range f.Symbols {
			if s := &f.Symbols[i]; isSourceFunction(arch, s) && !listedWeak[s.Name] {
				names = append(names, s.Name)
				listedWeak[s.Name] = s.Bind == elf.STB_WEAK
			}
		}
	}
	if len(names) == 0 {
		return []string{".data"}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isSourceFunction reports whether a symbol defines a function, and not one that the compiler added.
func isSourceFunction(arch *arch, s *elfedit.Symbol) bool {
	if s.Type != elf.STT_FUNC || !s.InSection() {
		return false
	}
	isGeneratedStatic := s.Local() && isGenerated(s.Name)
	return !isGeneratedStatic && !isLocalAlias(s.Name) && !arch.isThunk(s.Name)
}

// wholeObject returns one side's object of a whole file, for a link.
func (p *Program) wholeObject(w *wholeFile, s side) linkInput {
	hasDividedFiles := len(p.globals[good]) > 0 || len(p.globals[bad]) > 0
	if !hasDividedFiles || s == bad && w.isLTO {
		return linkInput{file: w.files[s], data: w.objects[s], isWhole: true}
	}
	return linkInput{file: p.withoutWeakDuplicates(w.files[s]), isWhole: true}
}

// withoutWeakDuplicates returns a whole file's object, less the weak definitions (inline functions
// and their like) that a file which was taken apart provides too. The selection decides about those.
// A strong definition in a COMDAT group counts as weak, since only the group kept it from clashing.
func (p *Program) withoutWeakDuplicates(f *elfedit.File) *elfedit.File {
	f = f.Clone()
	p.renameComdatGroups(f, ".Lsz.whole.")
	inComdat := map[int]bool{}
	for _, g := range f.Groups {
		for _, section := range g.Members {
			inComdat[section] = g.Comdat
		}
	}
	var abandoned []elfedit.Symbol
	for i := range f.Symbols {
		s := &f.Symbols[i]
		isStrong := s.Bind == elf.STB_GLOBAL && !inComdat[s.Section]
		if !s.InSection() || s.Local() || isStrong || p.isWrapped(s.Name) {
			continue
		}
		if p.globals[good][s.Name].exists() || p.globals[bad][s.Name].exists() {
			if s.Type == elf.STT_FUNC {
				abandoned = append(abandoned, *s)
			}
			undefine(s)
		}
	}
	p.listAbandoned(f, abandoned)
	return f
}
