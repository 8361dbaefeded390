// Package hexcode decodes Hexagon's packets and their pc-relative operands, for the linker and for resection.
package hexcode

import (
	"encoding/binary"
	"math/bits"
)

// A Reloc is a type of relocation. debug/elf lacks Hexagon's.
type Reloc int

// The types, named as in the ABI less R_HEX_. Those that end in X come in pairs: one fills an extender with the upper
// 26 bits of a value, and the other the next instruction with the low six.
const (
	B22PCRel   Reloc = 1
	B15PCRel   Reloc = 2
	B7PCRel    Reloc = 3
	Lo16       Reloc = 4
	Hi16       Reloc = 5
	Abs32      Reloc = 6
	B13PCRel   Reloc = 14
	B9PCRel    Reloc = 15
	B32PCRelX  Reloc = 16
	Abs32X     Reloc = 17
	B22PCRelX  Reloc = 18
	B15PCRelX  Reloc = 19
	B13PCRelX  Reloc = 20
	B9PCRelX   Reloc = 21
	B7PCRelX   Reloc = 22
	Abs16X     Reloc = 23
	Abs6X      Reloc = 30 // the types between are for fields of 12 to 7 bits
	PCRel32    Reloc = 31
	PLTB22     Reloc = 36
	GOTLo16    Reloc = 40
	GOTHi16    Reloc = 41
	GOT32      Reloc = 42
	GOT16      Reloc = 43
	Low6PCRelX Reloc = 65
	GOT32X     Reloc = 69
	GOT16X     Reloc = 70
	GOT11X     Reloc = 71
)

// PacketRelative are the types whose value the processor adds to the packet's address. A linker subtracts the word's
// own, so the addend also holds the word's offset in its packet.
var PacketRelative = []Reloc{
	B22PCRel, B15PCRel, B13PCRel, B9PCRel, B7PCRel, PLTB22,
	B32PCRelX, B22PCRelX, B15PCRelX, B13PCRelX, B9PCRelX, B7PCRelX, Low6PCRelX,
}

// WordSize is that of every instruction.
const WordSize = 4

// Some instructions, each a packet by itself, and the bit to clear if another word is to follow in the packet.
const (
	Nop  = 0x7f00c000
	Jump = 0x5800c000
	Call = 0x5a00c000
	// Trap stores through gp, which is null where there is no small data. qemu takes any trap0 for a system call.
	Trap     = 0x4880c000
	Extender = 0x0000c000
	Last     = 0x8000
)

const parseBits = 0xc000

// IsDuplex reports whether a word holds two short instructions.
func IsDuplex(word uint32) bool { return word&parseBits == 0 }

// EndsPacket reports whether a word is its packet's last.
func EndsPacket(word uint32) bool { return word&parseBits == parseBits || IsDuplex(word) }

// IsExtender reports whether a word holds the upper bits of the next one's immediate.
func IsExtender(word uint32) bool { return word>>28 == 0 && !IsDuplex(word) }

// IsNop reports whether a word is a nop, anywhere in a packet.
func IsNop(word uint32) bool { return word|parseBits == Nop && !IsDuplex(word) }

// PacketOffset returns how far the word at an offset of some code is from the start of its packet.
func PacketOffset(code []byte, at int64) int64 {
	const longest = 4 * WordSize
	start := at
	for start >= WordSize && start <= int64(len(code)) && at-start < longest-WordSize {
		if EndsPacket(binary.LittleEndian.Uint32(code[start-WordSize:])) {
			break
		}
		start -= WordSize
	}
	return at - start
}

// A Field is the bits of a word that hold an immediate, with the types that fill them without an extender and with one.
type Field struct {
	Mask            uint32
	Plain, Extended Reloc
}

// The fields of an extender, of a jump or a call, of a conditional one, of a jump on a register's sign, of a jump that
// also compares or copies, of a hardware loop, and of an add to the pc.
var (
	ExtenderField = Field{0x0fff3fff, B32PCRelX, B32PCRelX}
	JumpField     = Field{0x01ff3ffe, B22PCRel, B22PCRelX}
	branchField   = Field{0x00df20fe, B15PCRel, B15PCRelX}
	signField     = Field{0x00202ffe, B13PCRel, B13PCRelX}
	compoundField = Field{0x003000fe, B9PCRel, B9PCRelX}
	loopField     = Field{0x00001f18, B7PCRel, B7PCRelX}
	addField      = Field{0x00001f80, 0, Low6PCRelX}
)

// RelativeField returns a word's pc-relative field, if it has one.
func RelativeField(word uint32) (Field, bool) {
	switch top := word >> 24; {
	case IsDuplex(word):
	case top&0xfc == 0x58:
		return JumpField, true
	case top&0xfe == 0x5c:
		return branchField, true
	case top == 0x61:
		return signField, true
	case top>>4 == 1, top>>4 == 2:
		return compoundField, true
	case top == 0x60, top == 0x69:
		return loopField, true
	case word>>16 == 0x6a49:
		return addField, true
	}
	return Field{}, false
}

// Get gathers the field's bits.
func (f Field) Get(word uint32) (value uint32) {
	for bit, mask := 0, f.Mask; mask != 0; bit++ {
		value |= word >> bits.TrailingZeros32(mask) & 1 << bit
		mask &= mask - 1
	}
	return value
}

// With returns a word whose field has the low bits of a value.
func (f Field) With(word, value uint32) uint32 {
	word &^= f.Mask
	for mask := f.Mask; mask != 0; mask &= mask - 1 {
		word |= value & 1 << bits.TrailingZeros32(mask)
		value >>= 1
	}
	return word
}

// Reach is the longest way forward that a branch's field holds without an extender.
func (f Field) Reach() int64 { return (1<<(bits.OnesCount32(f.Mask)-1) - 1) * WordSize }

// Distance returns the way from a packet's start to the target of its word. previous is the word before, or a nop.
func (f Field) Distance(previous, word uint32) int64 {
	value := f.Get(word)
	switch {
	case IsExtender(previous):
		return int64(int32(ExtenderField.Get(previous)<<6 | value&63))
	case f == addField:
		return int64(value)
	}
	unused := 32 - bits.OnesCount32(f.Mask)
	return int64(int32(value<<unused)>>unused) * WordSize
}

// Far returns the packet in which a Jump or a Call goes any distance.
func Far(branch uint32, distance int32) []uint32 {
	return []uint32{
		ExtenderField.With(Extender&^Last, uint32(distance)>>6),
		JumpField.With(branch, uint32(distance)&63),
	}
}
