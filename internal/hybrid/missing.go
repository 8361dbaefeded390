package hybrid

import (
	"debug/elf"
	"slices"

	"example.com/sz/internal/hybrid/elfedit"
)

// standIn gives the bad object a trap for each function that it left out, bound as in the good
// object. The function then pairs like any other, and references to a static one find it.
func (p *Program) standIn(files [2]*elfedit.File, missing []string) {
	if len(missing) == 0 {
		return
	}
	f, size := files[bad], uint64(len(p.arch.trap))
	wanted, index := map[string]bool{}, map[string]int{}
	for _, name := range missing {
		wanted[name] = true
	}
	for i, s := range f.Symbols {
		index[s.Name] = i
	}
	bodies := map[int]int{} // the trap for each of the good side's sections
	for _, s := range files[good].Symbols {
		if wanted[s.Name] && s.Section > 0 {
			bodies[s.Section] = f.AddSection(elfedit.Section{
				Name: ".text." + s.Name, Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR,
				Size: size, Align: size, Data: p.arch.trap,
			})
		}
	}
	// An alias is left out with its target.
	for _, s := range files[good].Symbols {
		body, i := bodies[s.Section], index[s.Name]
		if body == 0 || s.Type != elf.STT_FUNC || f.Symbols[i].Section != elfedit.Undefined {
			continue
		}
		s.Section, s.Value, s.Size = body, 0, size
		if i != 0 {
			f.Symbols[i] = s
		} else {
			f.AddSymbol(s)
		}
	}
}

func (p *Program) markMissing(units []Unit) {
	for i, unit := range units {
		if len(unit.Missing) == 0 {
			continue
		}
		if whole := p.wholes[i]; whole != nil {
			whole.group.missing = true
		}
		missing := slices.Sorted(slices.Values(unit.Missing))
		for a := range p.inputs[bad][i].all {
			for _, l := range a.labels() {
				if _, ok := slices.BinarySearch(missing, l.name); ok {
					a.entity.root().missing = true
				}
			}
		}
	}
}
