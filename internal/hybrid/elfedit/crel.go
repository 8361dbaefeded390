package elfedit

// CREL is LLVM's compact form of a table of relocations. A ULEB128 header holds the count, a flag for
// explicit addends, and a shift for the offsets. Each entry is a ULEB128 with the step to its offset
// and three flags, and then an SLEB128 for each of the symbol, type and addend that has changed.
// It is read only: Bytes writes the architecture's usual table, which every linker takes.

import (
	"debug/elf"
	"encoding/binary"
	"errors"
)

const crelSection elf.SectionType = 0x40000014

// The fields of the header.
const (
	crelShiftMask  = 3
	crelHasAddends = 4
	crelCountShift = 3
)

// The flags of an entry.
const (
	crelNewSymbol = 1 << iota
	crelNewType
	crelNewAddend
	crelFlagBits = iota
)

// lebReader reads LEB128 numbers. Past a damaged one it reads zeros.
type lebReader struct {
	data    []byte
	damaged bool
}

func (r *lebReader) unsigned() uint64 {
	value, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.damaged = true
		return 0
	}
	r.data = r.data[size:]
	return value
}

func (r *lebReader) signed() int64 {
	var value int64
	for i, b := range r.data[:min(len(r.data), binary.MaxVarintLen64)] {
		value |= int64(b&0x7f) << (7 * i)
		if b&0x80 == 0 {
			r.data = r.data[i+1:]
			unused := max(64-7*(i+1), 0)
			return value << unused >> unused
		}
	}
	r.damaged = true
	return 0
}

// entryStart reads the number that opens an entry. It has up to 67 bits, since offsets may step back.
func (r *lebReader) entryStart() (step uint64, flags byte) {
	if len(r.data) == 0 {
		r.damaged = true
		return 0, 0
	}
	first := r.data[0]
	r.data = r.data[1:]
	step = uint64(first&0x7f) >> crelFlagBits
	if first&0x80 != 0 {
		step |= r.unsigned() << (7 - crelFlagBits)
	}
	return step, first
}

func (r *reader) readCompactRelocs(table []byte, target *Section) error {
	numbers := lebReader{data: table}
	header := numbers.unsigned()
	if header&crelHasAddends == 0 {
		return errors.New("CREL relocations without addends are not supported: assemble without --crel")
	}
	var reloc Reloc
	for range header >> crelCountShift {
		step, flags := numbers.entryStart()
		reloc.Offset += step << (header & crelShiftMask)
		if flags&crelNewSymbol != 0 {
			reloc.Symbol = int(uint32(reloc.Symbol) + uint32(numbers.signed()))
		}
		if flags&crelNewType != 0 {
			reloc.Type += uint32(numbers.signed())
		}
		if flags&crelNewAddend != 0 {
			reloc.Addend += numbers.signed()
		}
		if r.Format.Class == elf.ELFCLASS32 {
			reloc.Offset = uint64(uint32(reloc.Offset))
			reloc.Addend = int64(int32(reloc.Addend))
		}
		switch {
		case numbers.damaged:
			return errors.New("the relocations are cut short")
		case reloc.Symbol >= len(r.Symbols):
			return errNoSymbol
		case r.Format.IsREL() && reloc.Offset+r.Format.AddendField(reloc.Type).Size > uint64(len(target.Data)):
			return errOutsideSection
		}
		target.Relocs = append(target.Relocs, reloc)
	}
	target.SortRelocs()
	return nil
}
