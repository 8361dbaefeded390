package dwarf

import (
	"debug/dwarf"
	"encoding/binary"
	"slices"
)

// This file encodes the entries of .debug_info. An entry starts with the code of an abbreviation, which lists its tag
// and its attributes. Those are collected as the values are written, and equal lists share a code.

// The forms of values.
const (
	formAddress       = 0x01
	formUint16        = 0x05
	formUint32        = 0x06
	formString        = 0x08
	formBlock         = 0x0a
	formSigned        = 0x0d
	formUnsigned      = 0x0f
	formUnitOffset    = 0x13
	formSectionOffset = 0x17
	formExpression    = 0x18
	formPresent       = 0x19
)

// entryWriter is the state of the entry being written, and the abbreviations so far.
type entryWriter struct {
	// start is the offset of the entry, and shape its abbreviation.
	start int
	shape []byte
	codes map[string]uint64
	// references is those within the current unit.
	references []reference
}

// A reference is a field for the offset of an entry, which may come later.
type reference struct {
	field int
	to    *int
}

// begin starts an entry. If it has children, endChildren follows them.
func (s *sections) begin(tag dwarf.Tag, hasChildren bool) {
	s.start = len(s.info.bytes)
	s.info.byte(0)
	s.shape = append(binary.AppendUvarint(s.shape[:0], uint64(tag)), 0)
	if hasChildren {
		s.shape[len(s.shape)-1] = 1
	}
}

// attribute adds one to the entry, and returns the section for its value.
func (s *sections) attribute(name dwarf.Attr, form byte) *section {
	s.shape = append(binary.AppendUvarint(s.shape, uint64(name)), form)
	return s.info
}

// text adds an attribute, unless its value is empty.
func (s *sections) text(name dwarf.Attr, value string) {
	if value != "" {
		s.attribute(name, formString).string(value)
	}
}

func (s *sections) number(name dwarf.Attr, value uint32) {
	s.attribute(name, formUnsigned).unsigned(value)
}

func (s *sections) flag(name dwarf.Attr, isSet bool) {
	if isSet {
		s.attribute(name, formPresent)
	}
}

func (s *sections) wideNumber(name dwarf.Attr, value uint64) {
	s.info.bytes = binary.AppendUvarint(s.attribute(name, formUnsigned).bytes, value)
}

func (s *sections) expression(name dwarf.Attr, operations ...byte) {
	s.attribute(name, formExpression).unsigned(uint32(len(operations)))
	s.info.byte(operations...)
}

func (s *sections) referTo(name dwarf.Attr, offset *int) {
	s.references = append(s.references, reference{len(s.info.bytes), offset})
	s.attribute(name, formUnitOffset).uint32(0)
}

// end gives the entry its code. Where that takes more than the one byte that it has, the attributes move up.
func (s *sections) end() {
	code := s.codes[string(s.shape)]
	if code == 0 {
		code = uint64(len(s.codes) + 1)
		s.codes[string(s.shape)] = code
		s.abbreviations.unsigned(uint32(code))
		s.abbreviations.byte(s.shape...)
		s.abbreviations.byte(0, 0)
	}
	var buffer [binary.MaxVarintLen64]byte
	encoded := binary.AppendUvarint(buffer[:0], code)
	s.info.bytes = slices.Replace(s.info.bytes, s.start, s.start+1, encoded...)
	extra := len(encoded) - 1
	for i := len(s.references) - 1; extra > 0 && i >= 0 && s.references[i].field > s.start; i-- {
		s.references[i].field += extra
	}
	relocs, start := s.info.object.Section(s.info.id).Relocs, s.info.base+uint64(s.start)
	for i := len(relocs) - 1; extra > 0 && i >= 0 && relocs[i].Offset > start; i-- {
		relocs[i].Offset += uint64(extra)
	}
}

func (s *sections) endChildren() { s.info.byte(0) }
