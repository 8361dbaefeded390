package unwind

import "encoding/binary"

// Call frame instructions.
const (
	opAdvanceShort = 0x40
	opOffset       = 0x80
	opRestore      = 0xc0
	opRemember     = 0x0a
	opRecall       = 0x0b
	opAdvance4     = 0x04
	opDefineFrame  = 0x0c
)

// A Program says, for each place in a function, where the caller's frame and registers are.
type Program struct {
	Bytes []byte
	place int
}

// Reset empties p for another function.
func (p *Program) Reset() { p.Bytes, p.place = p.Bytes[:0], 0 }

// At makes the next rules hold from an offset in the code on.
func (p *Program) At(offset int) {
	if delta := offset - p.place; delta >= 64 {
		p.Bytes = binary.LittleEndian.AppendUint32(append(p.Bytes, opAdvance4), uint32(delta))
	} else if delta > 0 {
		p.Bytes = append(p.Bytes, opAdvanceShort|byte(delta))
	}
	p.place = offset
}

// FrameAt says that the caller's stack pointer is a register, by its DWARF number, plus an offset.
func (p *Program) FrameAt(register byte, offset int32) {
	p.Bytes = binary.AppendUvarint(append(p.Bytes, opDefineFrame, register), uint64(offset))
}

// Saved says that a register is so many words below the caller's stack pointer.
func (p *Program) Saved(register, words byte) { p.Bytes = append(p.Bytes, opOffset|register, words) }

// Restored says that a register has the caller's value again.
func (p *Program) Restored(register byte) { p.Bytes = append(p.Bytes, opRestore|register) }

// Remember notes the rules, for Recall to bring back after an epilogue.
func (p *Program) Remember() { p.Bytes = append(p.Bytes, opRemember) }

// Recall undoes all since Remember.
func (p *Program) Recall() { p.Bytes = append(p.Bytes, opRecall) }

// A Convention is the state of a target's frame on entry to any function.
type Convention struct {
	WordBytes                   byte
	StackPointer, ReturnAddress byte
}

// I386 is the convention of x86-32. Its DWARF numbers are those of the encoding, with 8 for %eip.
var I386 = Convention{WordBytes: 4, StackPointer: 4, ReturnAddress: 8}

// Offsets of the relative pointers that need relocations, within their records.
const (
	PersonalityOffset = 19
	CodeOffset        = 8
	TableOffset       = 17
)

// AppendCommon appends a common information entry, which functions with one personality share.
func (c Convention) AppendCommon(out []byte, hasPersonality bool) []byte {
	const version, codeAlignment = 1, 1
	start := len(out)
	out = append(out, 0, 0, 0, 0, 0, 0, 0, 0, version)
	augmentation, data := "zR\x00", []byte{encodingRelative}
	if hasPersonality {
		augmentation, data = "zPLR\x00", []byte{encodingIndirect | encodingRelative, 0, 0, 0, 0, encodingRelative, encodingRelative}
	}
	out = AppendSLEB(append(append(out, augmentation...), codeAlignment), -int64(c.WordBytes))
	out = append(append(out, c.ReturnAddress, byte(len(data))), data...)
	entry := Program{Bytes: out}
	entry.FrameAt(c.StackPointer, int32(c.WordBytes))
	entry.Saved(c.ReturnAddress, 1)
	return finishRecord(entry.Bytes, start)
}

// AppendFunction appends a frame description entry. common is the offset in out of the entry that it extends.
func AppendFunction(out []byte, common int, codeSize uint32, hasTable bool, program []byte) []byte {
	start := len(out)
	for _, field := range [...]uint32{0, uint32(start + 4 - common), 0, codeSize} {
		out = binary.LittleEndian.AppendUint32(out, field)
	}
	if hasTable {
		out = append(out, 4, 0, 0, 0, 0)
	} else {
		out = append(out, 0)
	}
	return finishRecord(append(out, program...), start)
}

// finishRecord pads a record with instructions that do nothing, and fills in its length.
func finishRecord(out []byte, start int) []byte {
	for (len(out)-start)%4 != 0 {
		out = append(out, 0)
	}
	binary.LittleEndian.PutUint32(out[start:], uint32(len(out)-start-4))
	return out
}
