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
)

// The widths of an abbreviation id, outside all blocks and inside one.
const (
	topLevelIDWidth = 2
	idWidth         = 3
)

func (s *stream) fixed(value uint64, width int) {
	for i := range width {
		if s.bits%8 == 0 {
			s.bytes = append(s.bytes, 0)
		}
		next := byte(value>>i) & 1
		s.bytes[s.bits/8] |= next << (s.bits % 8)
		s.bits++
	}
}

// vbr writes each value in chunks of width bits, whose top bit says that another chunk follows.
func (s *stream) vbr(width int, values ...uint64) {
	more := uint64(1) << (width - 1)
	for _, value := range values {
		for value >= more {
			s.fixed(value|more, width)
			value >>= width - 1
		}
		s.fixed(value, width)
	}
}

// align pads to a multiple of 32 bits.
func (s *stream) align() { s.fixed(0, -s.bits&31) }

func (s *stream) block(id uint64, body func()) {
	if id == blockModule {
		s.fixed(enterBlock, topLevelIDWidth)
	} else {
		s.fixed(enterBlock, idWidth)
	}
	s.vbr(8, id)
	s.vbr(4, idWidth)
	s.align()
	s.fixed(0, 32) // the block's length in words, filled in below
	start := len(s.bytes)
	if s.abbreviate {
		s.defineAbbreviations()
	}
	body()
	s.fixed(endBlock, idWidth)
	s.align()
	binary.LittleEndian.PutUint32(s.bytes[start-4:], uint32(len(s.bytes)-start)/4)
}

// defineAbbreviations defines wholeArray and literalArray.
func (s *stream) defineAbbreviations() {
	// An operand starts with a bit that is set for a literal. Three bits for its encoding follow otherwise.
	const encodingVBR, encodingArray = 2 << 1, 3 << 1
	begin := func(operands uint64) {
		s.fixed(defineAbbreviation, idWidth)
		s.vbr(5, operands)
	}
	array := func() { s.fixed(encodingArray, 4) }
	vbr := func(width uint64) {
		s.fixed(encodingVBR, 4)
		s.vbr(5, width)
	}
	literal := func(value uint64) {
		s.fixed(1, 1)
		s.vbr(8, value)
	}

	begin(2)
	array()
	vbr(7)

	begin(3)
	vbr(6)
	array()
	literal(1)
}

// record takes the code and then the operands.
func (s *stream) record(values ...uint64) {
	code, operands := values[0], values[1:]
	switch {
	case !s.abbreviate:
		s.fixed(unabbreviated, idWidth)
		s.vbr(6, code, uint64(len(operands)))
		s.vbr(6, operands...)
	case slices.ContainsFunc(operands, func(n uint64) bool { return n != 1 }):
		s.fixed(wholeArray, idWidth)
		s.vbr(6, uint64(len(values)))
		s.vbr(7, values...)
	default:
		s.fixed(literalArray, idWidth)
		s.vbr(6, code, uint64(len(operands)))
	}
}

// blockOf writes a block that holds only records.
func (s *stream) blockOf(id uint64, records [][]uint64) {
	s.block(id, func() {
		for _, r := range records {
			s.record(r...)
		}
	})
}
