package arm32

import (
	"encoding/binary"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// ARM's exception handling ABI does not use call frame information. A function has a few bytes of instructions,
// which undo its prologue on a virtual stack pointer. They hold only for its calls.

const (
	unwindAddShort   = 0x00 // adds 4 bytes more than it has words, up to maxShortAdd
	unwindPopGeneral = 0x80 // with a mask of r4 to r15
	unwindSetFrom    = 0x90 // a register
	unwindAddLong    = 0xb2 // adds minLongAdd, and the words of a ULEB128
	unwindPopDoubles = 0xc9 // with the first, and the count less one
	maxShortAdd      = 0x100
	minLongAdd       = 0x204
)

// appendUnwinding appends the instructions for a frame.
func appendUnwinding(out []byte, f risc.ListFrame) []byte {
	if f.Record != 0 {
		out = appendPop(append(out, unwindSetFrom|byte(number(fp))), f.Record)
	} else {
		out = appendAdd(out, f.SlotBytes)
	}
	if f.Floats != 0 {
		out = append(out, unwindPopDoubles, byte(number(f.Floats.First())<<4)|byte(f.Floats.Len()-1))
	}
	return appendAdd(appendPop(out, f.General), f.TopBytes)
}

func appendPop(out []byte, regs mir.RegSet) []byte {
	if mask := uint16(regs >> r4); mask != 0 {
		return binary.BigEndian.AppendUint16(out, unwindPopGeneral<<8|mask)
	}
	return out
}

func appendAdd(out []byte, n int32) []byte {
	if n >= minLongAdd {
		return binary.AppendUvarint(append(out, unwindAddLong), uint64(n-minLongAdd)/wordBytes)
	}
	for ; n > 0; n -= maxShortAdd {
		out = append(out, unwindAddShort|byte(min(n, maxShortAdd)/wordBytes-1))
	}
	return out
}
