// Package dwarf writes the debug information of an object: lines, functions and inlined frames, and for a unit
// that asks for them types and variables.
//
// A worker makes a Function from the positions that the encoder noted. The merge gives them to a Writer in the
// order of the input, so the result is the same for any number of workers. Each compile unit gets:
//
//	.debug_line     a sequence of rows for each function
//	.debug_info     a tree of namespaces and types, with the functions in them, and their variables in those
//	.debug_ranges   the addresses of the unit, and of each scope whose code is in pieces
//	.debug_loc      the locations of each variable that has no fixed one
//
// Every address counts from the start of its own function. So a linker may drop or move any of them, as it does
// in a hybrid. The version is 4, which every reader takes and which links with any other.
package dwarf

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

const version = 4

// A Writer collects the functions of an object.
type Writer struct {
	units  []*unit
	unitOf map[*ir.Unit]*unit
}

// Add adds a function whose code is at an offset from a section's symbol.
func (w *Writer) Add(f *Function, symbol object.SymbolID, offset uint64) {
	if f.size == 0 {
		return
	}
	f.symbol, f.offset = symbol, offset
	u := w.unit(f.frames[0].Unit)
	u.functions = append(u.functions, f)
}

func (w *Writer) unit(source *ir.Unit) *unit {
	u := w.unitOf[source]
	if u == nil {
		if w.unitOf == nil {
			w.unitOf = map[*ir.Unit]*unit{}
		}
		u = newUnit(source)
		w.unitOf[source] = u
		w.units = append(w.units, u)
	}
	return u
}

// Finish puts the sections into the object of a module, unless there is nothing to describe. sectionNamed finds or adds
// one.
func (w *Writer) Finish(
	o *object.Object, m *ir.Module, machine *target.Debugging, sectionNamed func(name string) object.SectionID,
) {
	for _, source := range m.Units {
		if len(source.Retained) > 0 {
			w.unit(source)
		}
	}
	if len(w.units) == 0 {
		return
	}
	open := func(name string) *section {
		id := sectionNamed(name)
		return &section{object: o, id: id, base: o.Section(id).Size}
	}
	s := sections{abbreviations: open(".debug_abbrev"), info: open(".debug_info"), machine: machine, open: open}
	s.codes = map[string]uint64{}
	s.ranges, s.lines = open(".debug_ranges"), open(".debug_line")
	for _, u := range w.units {
		u.sections = &s
		u.writeEntries()
		u.writeLines()
	}
	s.abbreviations.byte(0)
	for _, finished := range [...]*section{s.abbreviations, s.info, s.ranges, s.lines, s.lists} {
		if finished != nil {
			o.Section(finished.id).Append(finished.bytes, 1)
		}
	}
}

// sections is what all units write to.
type sections struct {
	abbreviations, info, ranges, lines *section
	// lists is .debug_loc, or nil until it is needed.
	lists   *section
	open    func(name string) *section
	machine *target.Debugging
	entryWriter
}

func (s *sections) locations() *section {
	if s.lists == nil {
		s.lists = s.open(".debug_loc")
	}
	return s.lists
}

// A section is the bytes that will follow the base bytes which an object's section has, from inline asm.
type section struct {
	object *object.Object
	id     object.SectionID
	base   uint64
	bytes  []byte
}

func (s *section) byte(values ...byte) { s.bytes = append(s.bytes, values...) }
func (s *section) uint16(n uint16)     { s.bytes = binary.LittleEndian.AppendUint16(s.bytes, n) }
func (s *section) uint32(n uint32)     { s.bytes = binary.LittleEndian.AppendUint32(s.bytes, n) }
func (s *section) unsigned(n uint32)   { s.bytes = binary.AppendUvarint(s.bytes, uint64(n)) }
func (s *section) string(text string)  { s.bytes = append(append(s.bytes, text...), 0) }

// signed appends a signed LEB128.
func (s *section) signed(n int64) {
	for ; n < -64 || n >= 64; n >>= 7 {
		s.byte(byte(n) | 0x80)
	}
	s.byte(byte(n) & 0x7f)
}

func (s *section) wordBytes() int {
	if s.object.Machine.Is32Bit {
		return 4
	}
	return 8
}

func (s *section) word(n uint64) {
	s.bytes = binary.LittleEndian.AppendUint64(s.bytes, n)[:len(s.bytes)+s.wordBytes()]
}

// relocate adds a relocation for the field of so many bytes that comes next.
func (s *section) relocate(size int, symbol object.SymbolID, addend uint64) {
	s.relocateAs(s.object.Machine.Absolute[2+size/8], symbol, addend)
}

func (s *section) relocateAs(kind uint32, symbol object.SymbolID, addend uint64) {
	at := s.base + uint64(len(s.bytes))
	s.object.Relocate(s.id, object.Reloc{Offset: at, Type: kind, Symbol: symbol, Addend: int64(addend)})
}

// address appends that of an offset in a function.
func (s *section) address(f *Function, offset uint32) {
	s.relocate(s.wordBytes(), f.symbol, f.offset+uint64(offset))
	s.word(0)
}

// reference appends an offset in another section.
func (s *section) reference(to *section, offset int) {
	s.relocate(4, s.object.Section(to.id).Symbol, to.base+uint64(offset))
	s.uint32(0)
}

// beginLength appends a field for endLength, which fills in the number of bytes that have followed it.
func (s *section) beginLength() (field int) {
	s.uint32(0)
	return len(s.bytes) - 4
}

func (s *section) endLength(field int) {
	binary.LittleEndian.PutUint32(s.bytes[field:], uint32(len(s.bytes)-field-4))
}
