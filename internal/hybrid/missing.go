package hybrid

import (
	"debug/elf"
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
)

// addStubs gives the bad object a trap for each function that it left out, with the binding that the
// good object has. The function then pairs like any other, and references to a static one find it.
func (p *Program) addStubs(files [2]*elfedit.File, missing []string) {
	if len(missing) == 0 {
		return
	}
	isMissing := map[string]bool{}
	for _, name := range missing {
		isMissing[name] = true
	}
	f := files[bad]
	size := uint64(len(p.arch.trap))
	stubs := map[int]int{} // from the good side's section to the stub's
	for _, s := range files[good].Symbols {
		if isMissing[s.Name] && s.InSection() {
			stubs[s.Section] = f.AddSection(elfedit.Section{
				Name:  ".text." + s.Name,
				Type:  elf.SHT_PROGBITS,
				Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR,
				Size:  size,
				Align: size,
				Data:  p.arch.trap,
			})
		}
	}

	indexOf := map[string]int{} // zero, the null symbol, for a name that the bad object lacks
	for i, s := range f.Symbols {
		indexOf[s.Name] = i
	}
	// A stub gets every function symbol of its section, since an alias is left out with its target.
	for _, s := range files[good].Symbols {
		stub, hasStub := stubs[s.Section]
		i := indexOf[s.Name]
		if !hasStub || s.Type != elf.STT_FUNC || f.Symbols[i].Defined() {
			continue
		}
		s.Section = stub
		s.Value = 0
		s.Thumb = false
		s.Size = size
		if i != 0 {
			f.Symbols[i] = s
		} else {
			f.AddSymbol(s)
		}
	}
}

// markMissing marks the groups that hold a stub, so that they always come from the good side.
func (p *Program) markMissing(units []Unit) {
	for i, unit := range units {
		if len(unit.Missing) == 0 {
			continue
		}
		if whole := p.wholeFiles[i]; whole != nil {
			whole.group.missing = true
		}
		missing := slices.Sorted(slices.Values(unit.Missing))
		for a := range p.inputs[bad][i].keptAtoms {
			for _, l := range a.labels() {
				if _, ok := slices.BinarySearch(missing, l.name); ok {
					a.entity.root().missing = true
				}
			}
		}
	}
}
