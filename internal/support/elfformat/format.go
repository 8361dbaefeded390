// Package elfformat encodes and decodes the records of relocatable, little-endian ELF files.
//
// It hides what depends on the class (32 or 64 bits), on REL against RELA, and on extended section
// numbering. Records of either class are held in the 64-bit structs of debug/elf. The order and the
// offsets of a file's sections are up to the caller. Nothing allocates if the caller's buffers have room.
package elfformat

import (
	"debug/elf"
	"encoding/binary"
)

var order = binary.LittleEndian

// Format is how an architecture's objects are encoded.
type Format struct {
	Class elf.Class
	// AddendField is nil if relocations are RELA. If they are REL, it says how each type keeps its
	// addend in the place that it relocates.
	AddendField func(relocType uint32) Field
	// Halves is set if an addend may be spread over two relocations, which must then be in order.
	Halves *Halves
}

func (f Format) is64Bit() bool { return f.Class == elf.ELFCLASS64 }

// wordSize is the size of an address or an offset.
func (f Format) wordSize() int {
	if f.is64Bit() {
		return 8
	}
	return 4
}

// word reads the nth word of data.
func (f Format) word(data []byte, n int) uint64 {
	if f.is64Bit() {
		return order.Uint64(data[8*n:])
	}
	return uint64(order.Uint32(data[4*n:]))
}

func (f Format) appendWord(to []byte, word uint64) []byte {
	if f.is64Bit() {
		return order.AppendUint64(to, word)
	}
	return order.AppendUint32(to, uint32(word))
}
