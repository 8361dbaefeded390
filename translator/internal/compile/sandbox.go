// This file has what Native Client's sandbox asks of a module and its object. x86/sandbox.go has the code.

package compile

import (
	"debug/elf"

	"example.com/sz/internal/support/nacl386"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
)

// dropBranchProtection undoes -fcf-protection. endbr32 is forbidden, and a shadow stack needs ret.
func (j *job) dropBranchProtection() {
	const protections = ir.BranchTargets | ir.ShadowStack
	for id := range j.module.Globals {
		if g := &j.module.Globals[id]; g.FuncAttrs&protections != 0 {
			g.FuncAttrs &^= protections
			j.module.Warnings.Add("-fcf-protection is turned off, since the sandbox forbids its instructions")
		}
	}
}

// placeData puts the constants and jump tables of a function, which is at an offset in a section, into read-only data.
func (m *merger) placeData(f *function, code object.SectionID, offset uint64) {
	var id object.SectionID
	if group := m.Section(code).Group; group != 0 || m.options.FunctionSections {
		name := ".rodata." + m.module.Globals[f.id].Name
		id = m.AddSection(object.Section{Name: name, Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC, Group: group})
	} else {
		id = m.section(sectionKey{name: ".rodata"}, elf.SHT_PROGBITS, elf.SHF_ALLOC)
	}
	at := m.Section(id).Append(f.data.Bytes, f.data.Align)
	symbol := m.symbolNamed(f.data.Name)
	m.Symbols[symbol] = object.Symbol{Name: f.data.Name, Section: id, Value: at, Temporary: true, Used: true}
	for _, r := range f.data.Relocs {
		r.Offset += at
		r.Symbol = m.Section(code).Symbol
		r.Addend += int64(offset)
		m.Relocate(id, r)
	}
}

// appendBundles adds a section of code that asm has made, if it is valid as it stands.
func (m *merger) appendBundles(id object.SectionID, s *elf.Section) (offset uint64) {
	code := contentsOf(s)
	if _, err := nacl386.PlacesOf(code, nacl386.BundleSize); err != nil {
		ir.FailUnsupported("asm in the section %s that is not valid in the sandbox: %v", s.Name, err)
	}
	return m.Section(id).Append(nacl386.FillBundle(code), max(s.Addralign, nacl386.BundleSize))
}
