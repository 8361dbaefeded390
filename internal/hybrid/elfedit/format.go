package elfedit

import (
	"debug/elf"
	"encoding/binary"
)

var order = binary.LittleEndian

// Format is how an architecture's objects are laid out. All are little-endian.
type Format struct {
	Class elf.Class
	// AddendSize is set where relocations are REL, and keep their addends in the places that they
	// relocate. It gives the bytes of that place for a type.
	AddendSize func(relocType uint32) uint64
}

func (f Format) wide() bool { return f.Class == elf.ELFCLASS64 }

// wordSize is that of an address or an offset. The fields of most tables are that wide.
func (f Format) wordSize() int { return 4 * int(f.Class) }

func (f Format) headerSize() int { return 40 + 3*f.wordSize() }

func (f Format) sectionHeaderSize() int { return 16 + 6*f.wordSize() }

func (f Format) symbolSize() int { return 8 + 2*f.wordSize() }

// relocTables returns the type, the name's prefix and the entry size of a section of relocations.
func (f Format) relocTables() (elf.SectionType, string, int) {
	if f.AddendSize != nil {
		return elf.SHT_REL, ".rel", 2 * f.wordSize()
	}
	return elf.SHT_RELA, ".rela", 3 * f.wordSize()
}

// word reads the nth word of data.
func (f Format) word(data []byte, n int) uint64 {
	if f.wide() {
		return order.Uint64(data[8*n:])
	}
	return uint64(order.Uint32(data[4*n:]))
}

func (f Format) appendWords(to []byte, words ...uint64) []byte {
	for _, w := range words {
		if f.wide() {
			to = order.AppendUint64(to, w)
		} else {
			to = order.AppendUint32(to, uint32(w))
		}
	}
	return to
}

// typeBits is the width of a relocation's type, which lies below its symbol in one word.
func (f Format) typeBits() int {
	if f.wide() {
		return 32
	}
	return 8
}

func signedAt(place []byte) int64 {
	var word [8]byte
	copy(word[8-len(place):], place)
	return int64(order.Uint64(word[:])) >> (64 - 8*len(place))
}

func putSigned(place []byte, value int64) {
	for i := range place {
		place[i] = byte(value >> (8 * i))
	}
}
