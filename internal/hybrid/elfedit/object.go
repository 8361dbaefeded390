// Package elfedit reads and writes relocatable ELF files in a form that is easy to edit.
//
// The form hides what the format needs only for its own bookkeeping: string tables, relocation
// sections, the order of symbols, extended section numbers, the width of its fields and where
// addends are kept. Sections and symbols are named by their index, and both may be appended to.
package elfedit

import (
	"cmp"
	"debug/elf"
	"slices"

	"example.com/sz/internal/support/elfformat"
)

// File is a relocatable object. Index 0 of Sections and of Symbols is the null entry.
type File struct {
	Format   elfformat.Format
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

// SortRelocs orders the relocations by offset, as Read leaves them.
func (s *Section) SortRelocs() {
	slices.SortStableFunc(s.Relocs, func(a, b Reloc) int { return cmp.Compare(a.Offset, b.Offset) })
}

// Reloc is a relocation. A REL addend is here too, and is zero in the section's data. One that MIPS
// spreads over two relocations is whole in both.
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
	// Thumb marks one of ARM's functions as Thumb code. Its Value is even here, and odd in the file.
	Thumb bool
}

// Local reports whether other objects cannot refer to the symbol.
func (s *Symbol) Local() bool { return s.Bind == elf.STB_LOCAL }

// Defined reports whether the symbol is a definition: in a section, absolute or common.
func (s *Symbol) Defined() bool { return s.Section != Undefined }

// InSection reports whether Section is an index in File.Sections.
func (s *Symbol) InSection() bool { return s.Section > 0 }

// Group is a set of sections that a linker keeps or drops together.
type Group struct {
	Signature int // a symbol
	Comdat    bool
	Members   []int
}

// New returns an empty object for the same target as f.
func (f *File) New() *File {
	return &File{
		Format:   f.Format,
		Machine:  f.Machine,
		OSABI:    f.OSABI,
		Flags:    f.Flags,
		Sections: make([]Section, 1),
		Symbols:  make([]Symbol, 1),
	}
}

// Clone returns a copy that shares only the sections' bytes with f.
func (f *File) Clone() *File {
	c := *f
	c.Sections = slices.Clone(f.Sections)
	c.Groups = slices.Clone(f.Groups)
	c.Symbols = make([]Symbol, len(f.Symbols), 2*len(f.Symbols)) // editing adds many
	copy(c.Symbols, f.Symbols)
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

// RemoveSections removes the sections for which remove is true, with their symbols and any group
// that they leave empty. All that remains keeps its index.
func (f *File) RemoveSections(remove func(Section) bool) {
	removed := make([]bool, len(f.Sections))
	for i, s := range f.Sections {
		removed[i] = remove(s)
	}
	isRemoved := func(section int) bool { return section > 0 && removed[section] }
	var groups []Group
	for _, g := range f.Groups {
		g.Members = slices.DeleteFunc(slices.Clone(g.Members), isRemoved)
		if len(g.Members) == 0 {
			continue
		}
		if isRemoved(f.Symbols[g.Signature].Section) {
			g.Signature = f.AddSymbol(Symbol{Name: f.SignatureOf(g), Section: g.Members[0]})
		}
		groups = append(groups, g)
	}
	f.Groups = groups
	for i, s := range f.Symbols {
		if isRemoved(s.Section) {
			f.Symbols[i] = Symbol{Section: omitted}
		}
	}
	for i := range f.Sections {
		if removed[i] {
			f.Sections[i] = Section{}
		}
	}
}

// SignatureOf returns the name by which linkers recognise copies of a group.
func (f *File) SignatureOf(g Group) string {
	s := &f.Symbols[g.Signature]
	if s.Type == elf.STT_SECTION && s.InSection() {
		return f.Sections[s.Section].Name
	}
	return s.Name
}

// GroupedSections reports, for each section, whether it is a member of a group.
func (f *File) GroupedSections() []bool {
	grouped := make([]bool, len(f.Sections))
	for _, g := range f.Groups {
		for _, member := range g.Members {
			grouped[member] = true
		}
	}
	return grouped
}
