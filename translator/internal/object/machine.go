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
	// Flags is the e_flags of the header, and ABISections what else each object says of its ABI. An assembler writes
	// both itself.
	Flags       uint32
	ABISections []ABISection
	// UnwindType is the type of .eh_frame, and DebugType that of DWARF's sections, unless it is SHT_PROGBITS.
	UnwindType, DebugType elf.SectionType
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
	// Halves is set if two relocations may share an addend. The code has each high half before its low one.
	Halves *elfformat.Halves
	// Branch is the relocation of a short branch, if its field is too small for an offset in a section.
	Branch uint32
	// Respell, if set, gives the text of an instruction whose relocation is for a target, or else "".
	Respell func(instruction []byte, relocType uint32, target string) string
	// LacksIFuncs is set if the loader calls no resolvers.
	LacksIFuncs bool
	// AddressesLocalsApart is set if code finds a local symbol in a way that is wrong for a global one.
	AddressesLocalsApart bool
	// AtStartsComment is set if assembly text must have a "%" before a type, and not an "@".
	AtStartsComment bool
}

// An ABISection describes the code of an object. One without Contents is only dropped from an assembler's output.
type ABISection struct {
	Name             string
	Type             elf.SectionType
	Flags            elf.SectionFlag
	Align, EntrySize uint64
	Contents         []byte
}

// A Field is the place that a type of relocation fills in.
type Field struct {
	Bytes uint64
	// Immediate is set if those bytes are an instruction.
	Immediate elfformat.Immediate
	// Spelling, if there is one, is the expression that makes an assembler write such a relocation
	// for the symbol %s.
	Spelling string
	// Directive, if there is one, takes the place of the usual one for so many bytes.
	Directive string
}

func (m *Machine) format() elfformat.Format {
	format := elfformat.Format{Class: elf.ELFCLASS64}
	if m.Is32Bit {
		format.Class = elf.ELFCLASS32
	}
	if m.Field != nil {
		format.AddendField = m.addendFields()
	}
	return format
}

// addendFields is Field, as package elfformat wants it. It keeps its answers, since each relocation asks.
func (m *Machine) addendFields() func(relocType uint32) elfformat.Field {
	var known [256]elfformat.Field // a type of ELF32 has eight bits
	return func(relocType uint32) elfformat.Field {
		entry := &known[uint8(relocType)]
		if entry.Size == 0 {
			field := m.Field(relocType)
			*entry = elfformat.Field{Size: field.Bytes, Immediate: field.Immediate}
		}
		return *entry
	}
}

// ReadRelocs decodes a table of relocations from another writer's file, for a section with these
// contents. Each Symbol is an index in that file's own table.
func (m *Machine) ReadRelocs(kind elf.SectionType, table, contents []byte, isLocal func(symbol uint32) bool) []Reloc {
	format := m.format()
	if want := format.RelocTableType(); kind != want {
		ir.FailUnsupported("relocations of the type %v, where %v has %v", kind, m.ELF, want)
	}
	var entries []elfformat.Reloc
	for i := range len(table) / format.RelocSize() {
		r, isInside := format.Reloc(table, contents, i)
		if !isInside {
			ir.FailUnsupported("a relocation beyond the end of its section")
		}
		entries = append(entries, r)
	}
	if m.Halves != nil {
		m.Halves.Join(entries, isLocal)
	}
	relocs := make([]Reloc, len(entries))
	for i, r := range entries {
		relocs[i] = Reloc{Offset: r.Offset, Addend: r.Addend, Symbol: SymbolID(r.Symbol), Type: r.Type}
	}
	return relocs
}
