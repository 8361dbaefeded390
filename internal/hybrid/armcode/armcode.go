// Package armcode decodes the two instructions by which position-independent ARM code takes an address:
//
//	    ldr r0, 2f
//	1:  add r0, pc, r0
//	    ...
//	2:  .word f - (1b + 8)
//
// If f is in the same section, an assembler may work the word out and leave no relocation.
package armcode

import "encoding/binary"

// A Set is one of the two sets of instructions.
type Set uint8

// The sets.
const (
	ARM Set = iota
	Thumb
)

// PC returns the value that the instruction at an offset reads from the program counter.
func (s Set) PC(at int64) int64 {
	if s == Thumb {
		return at + 4
	}
	return at + 8
}

// Fetch returns an instruction and its size, which is 0 if none fits there. A wide Thumb instruction has
// its first halfword in the high bits, as in the manual.
func (s Set) Fetch(code []byte, at int64) (instruction uint32, size int64) {
	rest := code[min(at, int64(len(code))):]
	switch {
	case s == ARM && at%4 == 0 && len(rest) >= 4:
		return binary.LittleEndian.Uint32(rest), 4
	case s == ARM, at%2 != 0, len(rest) < 2:
		return 0, 0
	}
	const firstWide = 0xe800
	first := uint32(binary.LittleEndian.Uint16(rest))
	switch {
	case first < firstWide:
		return first, 2
	case len(rest) < 4:
		return 0, 0
	}
	return first<<16 | uint32(binary.LittleEndian.Uint16(rest[2:])), 4
}

// Literal returns the address that an instruction reaches by a distance from the aligned program counter.
// Bit 23 says in which direction.
func (s Set) Literal(instruction uint32, at, distance int64) int64 {
	if instruction>>23&1 == 0 {
		distance = -distance
	}
	return s.PC(at)&^3 + distance
}

// LoadsLiteral recognises the load of a word from a literal pool.
func (s Set) LoadsLiteral(instruction uint32, at int64) (register uint32, address int64, ok bool) {
	switch {
	case s == ARM && instruction&0x0f7f0000 == 0x051f0000, s == Thumb && instruction&0xff7f0000 == 0xf85f0000:
		return instruction >> 12 & 15, s.Literal(instruction, at, int64(instruction&0xfff)), true
	case s == Thumb && instruction&0xfffff800 == 0x4800:
		return instruction >> 8 & 7, s.PC(at)&^3 + int64(instruction&0xff)*4, true
	}
	return 0, 0, false
}

// AddsPC recognises the sum of the program counter and a register, unless that is a jump.
func (s Set) AddsPC(instruction uint32) (register uint32, ok bool) {
	const pc = 15
	switch {
	case s == ARM && instruction&0x0fff0ff0 == 0x008f0000:
		return instruction & 15, instruction>>12&15 != pc
	case s == Thumb && instruction&0xffffff78 == 0x4478:
		return instruction>>4&8 | instruction&7, true
	}
	return 0, false
}

// Word returns the signed word at an offset, if there is one.
func Word(code []byte, at int64) (int64, bool) {
	if at < 0 || at+4 > int64(len(code)) {
		return 0, false
	}
	return int64(int32(binary.LittleEndian.Uint32(code[at:]))), true
}
