// Package object is a relocatable object file in memory, and writes it as ELF or as assembly text.
package object

import "debug/elf"

// MaxFileSize bounds an object file, since a few bits of a module can ask for any number of zeros.
const MaxFileSize = 2 << 30

// SectionID is one more than an index in Object.Sections, or one of the values below.
type SectionID uint32

// The values of Symbol.Section for symbols that are in no section.
const (
	Undefined SectionID = 0
	Absolute            = ^SectionID(0)
	Common              = Absolute - 1
)

// FlagRetain is SHF_GNU_RETAIN. It keeps a section from the linker's garbage collection.
const FlagRetain elf.SectionFlag = 0x200000

// FlagLarge is SHF_X86_64_LARGE. It lets a section be over 2 GiB from the code.
const FlagLarge elf.SectionFlag = 0x10000000

// SymbolID is an index in Object.Symbols.
type SymbolID uint32

// An Object is sections, symbols and groups, for one machine.
type Object struct {
	Machine    *Machine
	SourceFile string
	Sections   []Section
	Symbols    []Symbol
	Groups     []Group
	Versions   []Version
}

// A Version is the name, such as "memcpy@GLIBC_2.2.5", that an undefined symbol has in the file.
type Version struct {
	Symbol SymbolID
	Name   string
}

// A Section is pieces at offsets, with zeros or padding between them.
type Section struct {
	Name        string
	Type        elf.SectionType
	Flags       elf.SectionFlag
	Align, Size uint64
	EntrySize   uint64
	// Group is one more than an index in Object.Groups, or zero.
	Group uint32
	// LinkedTo is set if the section has SHF_LINK_ORDER. It is an earlier one, whose Symbol is Used.
	LinkedTo SectionID
	// Symbol stands for the section's start.
	Symbol SymbolID
	Pieces []Piece
	Relocs []Reloc
}

// A Piece is bytes at an offset. Lines, if any, are the assembly text for some of them.
type Piece struct {
	Offset uint64
	Bytes  []byte
	Lines  []Line
}

// A Line is the assembly text for some bytes of a piece, their relocations included.
type Line struct {
	Offset, Length uint32
	Text           string
}

// A Reloc is a field that the linker fills in.
type Reloc struct {
	Offset uint64
	Addend int64
	Symbol SymbolID
	Type   uint32
}

// A Symbol is an entry of the symbol table. The Value of a common one is its alignment.
type Symbol struct {
	Name        string
	Value, Size uint64
	Section     SectionID
	Binding     uint8 // an elf.SymBind
	Type        uint8 // an elf.SymType
	Visibility  uint8 // an elf.SymVis
	// Temporary symbols stay out of the file; relocations use their section instead.
	Temporary bool
	// Used is set if the file must have the symbol, even an undefined one or a section symbol.
	Used bool
}

// A Group is sections that the linker keeps or drops together.
type Group struct {
	Signature SymbolID
	// KeepAll is set for a group that is not COMDAT: no other with its signature can replace it.
	KeepAll bool
}

// Section is the section with an id.
func (o *Object) Section(id SectionID) *Section { return &o.Sections[id-1] }

// AddSection adds a section and its symbol.
func (o *Object) AddSection(s Section) SectionID {
	id := SectionID(len(o.Sections) + 1)
	s.Symbol = o.AddSymbol(Symbol{Section: id, Type: uint8(elf.STT_SECTION)})
	s.Align = max(s.Align, 1)
	o.Sections = append(o.Sections, s)
	return id
}

// AddSymbol adds a symbol.
func (o *Object) AddSymbol(s Symbol) SymbolID {
	o.Symbols = append(o.Symbols, s)
	return SymbolID(len(o.Symbols) - 1)
}

// Relocate adds a relocation to a section.
func (o *Object) Relocate(id SectionID, r Reloc) {
	o.Symbols[r.Symbol].Used = true
	s := o.Section(id)
	s.Relocs = append(s.Relocs, r)
}

// Reserve makes room at the end of s, and gives its offset.
func (s *Section) Reserve(size, align uint64) uint64 {
	offset := (s.Size + align - 1) &^ (align - 1)
	s.Size = offset + size
	s.Align = max(s.Align, align)
	return offset
}

// Append puts bytes at the end of s, and gives their offset.
func (s *Section) Append(bytes []byte, align uint64) uint64 {
	offset := s.Reserve(uint64(len(bytes)), align)
	s.Pieces = append(s.Pieces, Piece{Offset: offset, Bytes: bytes})
	return offset
}

// isPadding reports whether a gap between two pieces is filled with Machine.Padding, and not with
// zeros. It is in code, for the short gaps that align a function.
func (s *Section) isPadding(gap uint64) bool { return s.Flags&elf.SHF_EXECINSTR != 0 && gap < 16 }

// IsInSection reports whether the symbol is defined at a place in a section.
func (s *Symbol) IsInSection() bool { return s.Section != Undefined && s.Section < Common }

func (s *Symbol) isLocal() bool { return s.Binding == uint8(elf.STB_LOCAL) }

func (s *Symbol) isSectionSymbol() bool { return s.Type == uint8(elf.STT_SECTION) }

// isNeeded is false for an undefined symbol or a section symbol that nothing refers to.
func (s *Symbol) isNeeded() bool { return s.Used || s.Section != Undefined && !s.isSectionSymbol() }
