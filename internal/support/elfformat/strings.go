package elfformat

import "debug/elf"

// StringTable is the contents of a string table. It must start with a zero, the empty name.
type StringTable []byte

// NewStringTable returns a table with only the empty name, and room for size bytes in all.
func NewStringTable(size int) StringTable { return make(StringTable, 1, size) }

// StringTableHeader describes a string table of size bytes.
func StringTableHeader(name uint32, size int) elf.Section64 {
	return elf.Section64{Name: name, Type: uint32(elf.SHT_STRTAB), Size: uint64(size), Addralign: 1}
}

// Add appends a name and returns its offset.
func (t *StringTable) Add(name string) uint32 {
	offset := uint32(len(*t))
	*t = append(*t, name...)
	*t = append(*t, 0)
	return offset
}

// AddSection appends a section's name and returns its offset. The name is stored as the tail of
// that of its relocations, as ".text" is in ".rela.text", for [Format.RelocTableHeader] to use.
func (t *StringTable) AddSection(f Format, name string) uint32 {
	*t = append(*t, f.RelocPrefix()...)
	return t.Add(name)
}
