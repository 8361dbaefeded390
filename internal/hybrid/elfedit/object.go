// Package elfedit reads and writes relocatable ELF files in a form that is easy to edit.
//
// The form hides what the format needs only for its own bookkeeping: string tables, relocation
// sections, the order of symbols, extended section numbers, the width of its fields and where
// addends are kept. Sections and symbols are named by
// their index, and both may be appended to.
package elfedit

import (
	"debug/elf"
	"slices"
)

// File is a relocatable object. Index 0 of Sections and of Symbols is the null entry.
type File struct {
	Format
	Name     string // for messages only
	Machine  elf.Machine
	OSABI    elf.OSABI
	Flags    uint32
	Sections []Section
	Symbols  []Symbol
	Groups   []Group
}

// Section is a section with its relocations. One of type SHT_NULL is not written.
type Section struct {
	Name                   string
	Type                   elf.SectionType
	Flags                  elf.SectionFlag
	Link                   int
	Size, Align, EntrySize uint64
	Data                   []byte // nil for SHT_NOBITS
	Relocs                 []Reloc
}

// Has reports whether the section has any of the flags.
func (s *Section) Has(flags elf.SectionFlag) bool { return s.Flags&flags != 0 }

// Reloc is a relocation. If the file keeps the addend in the section's data, those hold zeros.
type Reloc struct {
	Offset uint64
	Type   uint32
	Symbol int
	Addend int64
}

// Values of Symbol.Section that are not sections. The reserved ones are negated, since a large
// file has real sections with those numbers.
const (
	Undefined = 0
	Absolute  = -int(elf.SHN_ABS)
	Common    = -int(elf.SHN_COMMON)
)

// Symbol is an entry of the symbol table.
type Symbol struct {
	Name        string
	Bind        elf.SymBind
	Type        elf.SymType
	Other       uint8 // holds the visibility
	Section     int
	Value, Size uint64
}

// Local reports whether other objects cannot refer to the symbol.
func (s *Symbol) Local() bool { return s.Bind == elf.STB_LOCAL }

// Group is a set of sections that a linker keeps or drops together.
type Group struct {
	Signature int // a symbol
	Comdat    bool
	Members   []int
}

// New returns an empty object for the same target as f.
func (f *File) New() *File {
	return &File{
		Format: f.Format, Machine: f.Machine, OSABI: f.OSABI, Flags: f.Flags,
		Sections: make([]Section, 1), Symbols: make([]Symbol, 1),
	}
}

// Clone returns a copy that shares only the sections' bytes with f.
func (f *File) Clone() *File {
	c := *f
	c.Sections, c.Groups = slices.Clone(f.Sections), slices.Clone(f.Groups)
	c.Symbols = append(make([]Symbol, 0, 2*len(f.Symbols)), f.Symbols...) // editing adds many
	for i := range c.Sections {
		c.Sections[i].Relocs = slices.Clone(c.Sections[i].Relocs)
	}
	return &c
}

// AddSymbol appends a symbol and returns its index.
func (f *File) AddSymbol(s Symbol) int {
	f.Symbols = append(f.Symbols, s)
	return len(f.Symbols) - 1
}

// AddSection appends a section and returns its index.
func (f *File) AddSection(s Section) int {
	f.Sections = append(f.Sections, s)
	return len(f.Sections) - 1
}

// SignatureOf returns the name by which linkers recognise copies of a group.
func (f *File) SignatureOf(g Group) string {
	s := &f.Symbols[g.Signature]
	if s.Type == elf.STT_SECTION && s.Section > 0 {
		return f.Sections[s.Section].Name
	}
	return s.Name
}
