package pexetest

import (
	"encoding/binary"
	"slices"
)

// A stream writes blocks and records, a bit at a time.
type stream struct {
	bytes []byte
	bits  int
	// abbreviate has each block define the forms that only PNaCl's abbreviations take, and use them.
	abbreviate bool
}

// The abbreviation ids.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	unabbreviated
	wholeArray   // one array, of the code and the operands
	literalArray // a code, and an array of ones

	idWidth = 3
)

func (s *stream) fixed(value uint64, width int) {
	for i := range width {
		if s.bits%8 == 0 {
			s.bytes = append(s.bytes, 0)
		}
		s.bytes[s.bits/8] |= byte(value>>i&1) << (s.bits % 8)
		s.bits++
	}
}

func (s *stream) variable(width int, values ...uint64) {
	more := uint64(1) << (width - 1)
	for _, value := range values {
		for ; value >= more; value >>= width - 1 {
			s.fixed(value|more, width)
		}
		s.fixed(value, width)
	}
}

func (s *stream) align() { s.fixed(0, -s.bits&31) }

func (s *stream) block(id uint64, body func()) {
	if id == blockModule {
		s.fixed(enterBlock, 2)
	} else {
		s.fixed(enterBlock, idWidth)
	}
	s.variable(8, id)
	s.variable(4, idWidth)
	s.align()
	s.fixed(0, 32)
	start := len(s.bytes)
	if s.abbreviate {
		s.defineAbbreviations()
	}
	body()
	s.fixed(endBlock, idWidth)
	s.align()
	binary.LittleEndian.PutUint32(s.bytes[start-4:], uint32(len(s.bytes)-start)/4)
}

func (s *stream) defineAbbreviations() {
	// A field starts with a bit for whether it is a literal, and else has three for its encoding.
	const variable, array = 2 << 1, 3 << 1
	s.fixed(defineAbbreviation, idWidth)
	s.variable(5, 2)
	s.fixed(array, 4)
	s.fixed(variable, 4)
	s.variable(5, 7)

	s.fixed(defineAbbreviation, idWidth)
	s.variable(5, 3)
	s.fixed(variable, 4)
	s.variable(5, 6)
	s.fixed(array, 4)
	s.fixed(1, 1)
	s.variable(8, 1)
}

// record takes the code and then the operands.
func (s *stream) record(values ...uint64) {
	code, operands := values[0], values[1:]
	switch {
	case !s.abbreviate:
		s.fixed(unabbreviated, idWidth)
		s.variable(6, code, uint64(len(operands)))
		s.variable(6, operands...)
	case slices.ContainsFunc(operands, func(n uint64) bool { return n != 1 }):
		s.fixed(wholeArray, idWidth)
		s.variable(6, uint64(len(values)))
		s.variable(7, values...)
	default:
		s.fixed(literalArray, idWidth)
		s.variable(6, code, uint64(len(operands)))
	}
}

func (s *stream) records(id uint64, records [][]uint64) {
	s.block(id, func() {
		for _, r := range records {
			s.record(r...)
		}
	})
}
