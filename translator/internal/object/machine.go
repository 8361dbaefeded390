package object

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// A Machine is what the container needs to know of a target. All are little-endian.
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
	Padding   byte
	RelocName func(uint32) string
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

func (m *Machine) wordSize() uint64 {
	if m.Is32Bit {
		return 4
	}
	return 8
}

func (m *Machine) headerSize() uint64  { return 40 + 3*m.wordSize() }
func (m *Machine) sectionSize() uint64 { return 16 + 6*m.wordSize() }
func (m *Machine) symbolSize() uint64  { return 8 + 2*m.wordSize() }

// relocTable gives the type, the name's prefix and the entry size of a section of relocations.
func (m *Machine) relocTable() (kind elf.SectionType, prefix string, entrySize uint64) {
	if m.Field != nil {
		return elf.SHT_REL, ".rel", 2 * m.wordSize()
	}
	return elf.SHT_RELA, ".rela", 3 * m.wordSize()
}

// typeBits is the width of a relocation's type, which lies below its symbol in one word.
func (m *Machine) typeBits() int {
	if m.Is32Bit {
		return 8
	}
	return 32
}

func (m *Machine) appendWord(out []byte, word uint64) []byte {
	if m.Is32Bit {
		return binary.LittleEndian.AppendUint32(out, uint32(word))
	}
	return binary.LittleEndian.AppendUint64(out, word)
}

func putSigned(field []byte, n int64) {
	for i := range field {
		field[i] = byte(n >> (8 * i))
	}
}

func signed(field []byte) int64 {
	var word [8]byte
	copy(word[8-len(field):], field)
	return int64(binary.LittleEndian.Uint64(word[:])) >> (64 - 8*len(field))
}

// ReadRelocs decodes a table of relocations from another writer's file, for a section with these
// contents. Each Symbol is an index in that file's own table.
func (m *Machine) ReadRelocs(kind elf.SectionType, table, contents []byte) (relocs []Reloc) {
	want, _, size := m.relocTable()
	if kind != want {
		ir.FailUnsupported("relocations of the type %v, where %v has %v", kind, m.ELF, want)
	}
	word := m.wordSize()
	for mask := ir.LowBits(8 * int(word)); uint64(len(table)) >= size; table = table[size:] {
		info := uint64(signed(table[word:2*word])) & mask
		r := Reloc{Offset: uint64(signed(table[:word])) & mask, Symbol: SymbolID(info >> m.typeBits()), Type: uint32(info & ir.LowBits(m.typeBits()))}
		if m.Field == nil {
			r.Addend = signed(table[2*word : size])
		} else if end := r.Offset + m.Field(r.Type).Bytes; end <= uint64(len(contents)) {
			r.Addend = signed(contents[r.Offset:end])
		} else {
			ir.FailUnsupported("a relocation beyond the end of its section")
		}
		relocs = append(relocs, r)
	}
	return relocs
}
