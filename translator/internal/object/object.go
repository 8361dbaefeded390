// Package object is a relocatable object file in memory, and writes it as ELF or as assembly text.
package object

import (
	"debug/elf"
	"strconv"
	"strings"
)

// MaxFileSize bounds an object file, since a few bits of a module can ask for any number of zeros.
const MaxFileSize = 2 << 30

// SectionID is one more than an index in Object.Sections, or one of the values below.
type SectionID uint32

// The places of symbols that are in no section.
const (
	Undefined SectionID = 0
	Absolute            = ^SectionID(0)
	Common              = Absolute - 1
)

// FlagRetain keeps a section from the linker's garbage collection.
const FlagRetain elf.SectionFlag = 0x200000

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
	// Symbol stands for the section's start.
	Symbol SymbolID
	Pieces []Piece
	Relocs []Reloc
}

// A Piece is bytes at an offset. Lines, if any, spell some of them.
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

// A Symbol is a name for a place.
type Symbol struct {
	Name        string
	Value, Size uint64
	Section     SectionID
	Binding     uint8 // an elf.SymBind
	Type        uint8 // an elf.SymType
	Visibility  uint8 // an elf.SymVis
	// Temporary symbols stay out of the file; relocations use their section instead.
	Temporary bool
	// Used is set for an undefined symbol that the file must name.
	Used bool
}

// A Group is sections that the linker keeps or drops together.
type Group struct {
	Signature SymbolID
	// KeepAll is set unless another group with the signature can replace this one.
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
	target := &o.Symbols[r.Symbol]
	target.Used = true
	s := o.Section(id)
	s.Relocs = append(s.Relocs, r)
}

// Reserve makes room at the end of s, and gives its offset.
func (s *Section) Reserve(size, align uint64) uint64 {
	offset := (s.Size + align - 1) &^ (align - 1)
	s.Size, s.Align = offset+size, max(s.Align, align)
	return offset
}

// Append puts bytes at the end of s, and gives their offset.
func (s *Section) Append(bytes []byte, align uint64) uint64 {
	offset := s.Reserve(uint64(len(bytes)), align)
	s.Pieces = append(s.Pieces, Piece{Offset: offset, Bytes: bytes})
	return offset
}

// IsInSection reports whether the symbol is defined at a place in a section.
func (s *Symbol) IsInSection() bool { return s.Section != Undefined && s.Section < Common }

// QuoteName spells a symbol's or a section's name for an assembler.
func QuoteName(name string) string {
	for i, c := range []byte(name) {
		isLetter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '.'
		if !isLetter && (i == 0 || c != '$' && (c < '0' || c > '9')) {
			return `"` + name + `"`
		}
	}
	return name
}

// isSpellable reports whether assemblers read a quoted name back as it is.
func isSpellable(name string) bool { return !strings.ContainsAny(name, "\"\\\n\r") }

// WithOffset spells a name plus a number.
func WithOffset(name string, offset int64) string {
	switch {
	case offset > 0:
		return name + "+" + strconv.FormatInt(offset, 10)
	case offset < 0:
		return name + strconv.FormatInt(offset, 10)
	}
	return name
}
