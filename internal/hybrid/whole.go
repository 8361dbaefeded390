package hybrid

import (
	"debug/elf"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

// A wholeFile is not taken apart: a hybrid has one side's object for it, data and all.
type wholeFile struct {
	files [2]*elfedit.File
	same  bool
	group entity // has no atoms
}

// lacksFunctionSections tells an object in which assembly shares .text from one in which all code does.
func (p *Program) lacksFunctionSections(f *elfedit.File) bool {
	grouped := make([]bool, len(f.Sections))
	for _, g := range f.Groups {
		for _, member := range g.Members {
			grouped[member] = true
		}
	}
	inText := false
	for _, s := range f.Symbols {
		if s.Section <= 0 || p.arch.isMarker(&s) || grouped[s.Section] {
			continue
		}
		name := f.Sections[s.Section].Name
		if s.Type == elf.STT_FUNC && strings.HasSuffix(name, "."+s.Name) {
			return false
		}
		inText = inText || name == ".text"
	}
	return inText
}

// contents lists the file's functions, less the inline ones that an earlier file has. A file
// without any still needs an item, which is named after a section.
func (w *wholeFile) contents(arch *arch, inlines map[string]bool) []string {
	var names []string
	for _, f := range w.files {
		for _, s := range f.Symbols {
			if s.Type == elf.STT_FUNC && s.Section > 0 && !inlines[s.Name] && !isLocalAlias(s.Name) && !arch.isHelper(s.Name) &&
				(!s.Local() || !isMadeUp(s.Name)) {
				names, inlines[s.Name] = append(names, s.Name), s.Bind == elf.STB_WEAK
			}
		}
	}
	if len(names) == 0 {
		return []string{".data"}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// deferring returns a whole file's object, less the inline functions and their like that a file
// which was taken apart provides. The selection decides about those.
func (p *Program) deferring(f *elfedit.File) *elfedit.File {
	if len(p.globals[good])+len(p.globals[bad]) == 0 {
		return f
	}
	f = f.Clone()
	p.renameGroups(f, ".Lsz.whole.")
	for i := range f.Symbols {
		s := &f.Symbols[i]
		if s.Section > 0 && !s.Local() && s.Bind != elf.STB_GLOBAL && (p.globals[good][s.Name].in != nil || p.globals[bad][s.Name].in != nil) {
			undefine(s)
		}
	}
	return f
}
