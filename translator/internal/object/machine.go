package object

import (
	"debug/elf"

	"example.com/sz/internal/support/elfformat"
	"example.com/sz/translator/internal/ir"
)

// A Machine is what an object file needs to know of a target. All are little-endian.
type Machine struct {
	ELF     elf.Machine
	Is32Bit bool
	// UnwindType is the type of .eh_frame.
	UnwindType elf.SectionType
	// Absolute and Relative give the relocation for a field of 1<<i bytes, or zero.
	Absolute, Relative [4]uint32
	// Call is the relative relocation of four bytes that may go through the procedure linkage table.
	Call uint32
	// Padding fills gaps between functions.
	Padding byte
	// Nop is the shortest instruction that does nothing.
	Nop       string
	RelocName func(uint32) string
	// CodeMarker is the mapping symbol that starts instructions, if the machine has those.
	CodeMarker string
	// Properties, if set, gives the GNU property of an object whose functions all have these attributes.
	Properties func(common ir.FuncAttrs) (kind, value uint32)
	// Field is set if the file keeps each addend in the field that is relocated (REL), and not in
	// the relocation (RELA). A Reloc has its Addend either way: the writers put it in place, over
	// whatever the field holds.
	Field func(relocType uint32) Field
}

// A Field is the place that a type of relocation fills in.
type Field struct {
	Bytes uint64
	// Spelling, if there is one, is the expression that makes an assembler write such a relocation
	// for the symbol %s.
	Spelling string
}

func (m *Machine) format() elfformat.Format {
	format := elfformat.Format{Class: elf.ELFCLASS64}
	if m.Is32Bit {
		format.Class = elf.ELFCLASS32
	}
	if m.Field != nil {
		format.AddendField = m.addendField
	}
	return format
}

func (m *Machine) addendField(relocType uint32) elfformat.Field {
	return elfformat.Field{Size: m.Field(relocType).Bytes}
}

// ReadRelocs decodes a table of relocations from another writer's file, for a section with these
// contents. Each Symbol is an index in that file's own table.
func (m *Machine) ReadRelocs(kind elf.SectionType, table, contents []byte) (relocs []Reloc) {
	format := m.format()
	if want := format.RelocTableType(); kind != want {
		ir.FailUnsupported("relocations of the type %v, where %v has %v", kind, m.ELF, want)
	}
	for i := range len(table) / format.RelocSize() {
		r, isInside := format.Reloc(table, contents, i)
		if !isInside {
			ir.FailUnsupported("a relocation beyond the end of its section")
		}
		relocs = append(relocs, Reloc{Offset: r.Offset, Addend: r.Addend, Symbol: SymbolID(r.Symbol), Type: r.Type})
	}
	return relocs
}
