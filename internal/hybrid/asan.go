package hybrid

// ASan gives each datum a red zone and a descriptor, and aborts if two descriptors name one address.
// gcc keeps a file's descriptors in an array that a constructor registers, so one side's are in force,
// and the data must have that side's red zones. Newer clangs give each a section of its own, which is
// linked to the datum's and goes where that goes: see dropLosingData.

import (
	"debug/elf"
	"encoding/binary"
)

// findDescriptors returns a file's arrays of ASan's descriptors.
func (in *input) findDescriptors() (descriptors []*atom) {
	registers := 0
	for i := range in.Symbols {
		if in.Symbols[i].Name == "__asan_register_globals" {
			registers = i
		}
	}
	if registers == 0 {
		return nil
	}
	for a := range in.keptAtoms {
		var variables []*atom
		isRegistrar := false
		for _, r := range a.refs {
			isRegistrar = isRegistrar || a.header().Relocs[r.reloc].Symbol == registers
			if r.target != nil && r.target.kind == variable {
				variables = append(variables, r.target)
			}
		}
		if isRegistrar {
			descriptors = append(descriptors, variables...)
		}
	}
	return descriptors
}

// describedSpan returns the place of the datum to which one of a descriptor's references points. Its
// size is the next field.
func (a *atom) describedSpan(r ref) (span, bool) {
	word := uint64(8)
	if a.in.Format.Class == elf.ELFCLASS32 {
		word = 4
	}
	field := a.offsetOf(r) + word
	if field+word > uint64(len(a.bytes())) {
		return span{}, false
	}
	s := span{r.addend, r.addend + int64(binary.LittleEndian.Uint32(a.bytes()[field:]))}
	return s, s.start >= 0 && s.start < s.end && s.end <= int64(len(r.target.bytes()))
}

// joinDescribedData takes the named data of an array of descriptors from the side that registers it.
// The array does not count as a user of the unpaired ones, since it does no harm to describe an idle copy.
func (g *grouping) joinDescribedData(descriptors *atom) {
	registrar := g.constructorsOf(descriptors.in.unit)
	if registrar == nil || descriptors.in.sameIR {
		return
	}
	for _, r := range descriptors.refs {
		if r.target != nil && r.target.kind.isData() && r.target.isPaired() && !r.target.entity.literal {
			join(registrar, r.target.entity)
		}
	}
}
