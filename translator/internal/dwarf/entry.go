package dwarf

import "debug/dwarf"

// This file encodes the entries of .debug_info. An entry starts with the code of an abbreviation, which lists its tag
// and its attributes. Those are collected as the values are written, and equal lists share a code.

// The forms of values.
const (
	formAddress       = 0x01
	formUint16        = 0x05
	formUint32        = 0x06
	formString        = 0x08
	formUnsigned      = 0x0f
	formUnitOffset    = 0x13
	formSectionOffset = 0x17
	formPresent       = 0x19
)

// entryWriter is the state of the entry being written, and the abbreviations so far.
type entryWriter struct {
	// start is the offset of the entry, and shape its abbreviation. All tags, attributes and forms here take a byte.
	start int
	shape []byte
	codes map[string]byte
}

// begin starts an entry. If it has children, endChildren follows them.
func (s *sections) begin(tag dwarf.Tag, hasChildren bool) {
	s.start = len(s.info.bytes)
	s.info.byte(0)
	s.shape = append(s.shape[:0], byte(tag), 0)
	if hasChildren {
		s.shape[1] = 1
	}
}

// attribute adds one to the entry, and returns the section for its value.
func (s *sections) attribute(name dwarf.Attr, form byte) *section {
	s.shape = append(s.shape, byte(name), form)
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

// end gives the entry its code. That takes one byte, since the entries of unit.go have at most 111 shapes.
func (s *sections) end() {
	code := s.codes[string(s.shape)]
	if code == 0 {
		code = byte(len(s.codes) + 1)
		s.codes[string(s.shape)] = code
		s.abbreviations.byte(code)
		s.abbreviations.byte(s.shape...)
		s.abbreviations.byte(0, 0)
	}
	s.info.bytes[s.start] = code
}

func (s *sections) endChildren() { s.info.byte(0) }
