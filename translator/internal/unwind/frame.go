package unwind

import "encoding/binary"

// The call frame instructions, DW_CFA_*.
const (
	opAdvanceLoc    = 0x40
	opOffset        = 0x80
	opRestore       = 0xc0
	opRememberState = 0x0a
	opRestoreState  = 0x0b
	opAdvanceLoc4   = 0x04
	opDefCFA        = 0x0c
	// The extended forms take the register as an operand, and not in their low six bits.
	opOffsetExtended  = 0x05
	opRestoreExtended = 0x06
	opNegateRAState   = 0x2d // of AArch64
)

// A Program is call frame instructions. They say, for each offset in a function, where the canonical frame
// address (CFA), which is the caller's stack pointer, and the caller's registers are.
type Program struct {
	Bytes []byte
	// location is the offset in the code that the last rule is for.
	location int
}

// Reset empties p for another function.
func (p *Program) Reset() {
	p.Bytes = p.Bytes[:0]
	p.location = 0
}

// At makes the next rules hold from an offset in the code on.
func (p *Program) At(offset int) {
	if delta := offset - p.location; delta >= 64 {
		p.Bytes = append(p.Bytes, opAdvanceLoc4)
		p.Bytes = binary.LittleEndian.AppendUint32(p.Bytes, uint32(delta))
	} else if delta > 0 {
		p.Bytes = append(p.Bytes, opAdvanceLoc|byte(delta))
	}
	p.location = offset
}

// FrameAt says that the CFA is a register, by its DWARF number, plus an offset.
func (p *Program) FrameAt(register byte, offset int32) {
	p.Bytes = binary.AppendUvarint(append(p.Bytes, opDefCFA), uint64(register))
	p.Bytes = binary.AppendUvarint(p.Bytes, uint64(offset))
}

// Saved says that a register is saved so many words below the CFA.
func (p *Program) Saved(register uint16, words uint32) {
	p.onRegister(opOffset, opOffsetExtended, register)
	p.Bytes = binary.AppendUvarint(p.Bytes, uint64(words))
}

// Restored says that a register has the caller's value again.
func (p *Program) Restored(register uint16) { p.onRegister(opRestore, opRestoreExtended, register) }

func (p *Program) onRegister(op, extendedOp byte, register uint16) {
	if register < 64 {
		p.Bytes = append(p.Bytes, op|byte(register))
	} else {
		p.Bytes = binary.AppendUvarint(append(p.Bytes, extendedOp), uint64(register))
	}
}

// ToggleSigning says that the return address has been signed by pointer authentication, or no longer is.
func (p *Program) ToggleSigning() { p.Bytes = append(p.Bytes, opNegateRAState) }

// Remember pushes the rules, for Recall to restore after an epilogue.
func (p *Program) Remember() { p.Bytes = append(p.Bytes, opRememberState) }

// Recall pops the rules that Remember pushed.
func (p *Program) Recall() { p.Bytes = append(p.Bytes, opRestoreState) }

// A Convention is the state of a target's frame on entry to any function.
type Convention struct {
	WordBytes byte
	// StackPointer and ReturnAddress are DWARF register numbers.
	StackPointer, ReturnAddress byte
	// HasLinkRegister is set if a call leaves the return address in a register, and does not push it.
	HasLinkRegister bool
	// IsIndexed is set if exceptions use the entries of index.go. Call frame information then serves only
	// debuggers and profilers.
	IsIndexed bool
}

// I386 is the convention of x86-32. Its DWARF numbers are those of the encoding, with 8 for %eip.
var I386 = Convention{WordBytes: 4, StackPointer: 4, ReturnAddress: 8}

// Offsets of the relative pointers that need relocations, within their records.
const (
	CodeOffset  = 8
	TableOffset = 17
)

// AppendCommon appends a common information entry (CIE), which functions with one personality and one key for their
// return addresses share. It also returns the offset in out of the pointer to any personality.
func (c Convention) AppendCommon(out []byte, hasPersonality, signsWithBKey bool) (_ []byte, personality int) {
	const (
		version       = 1
		codeAlignment = 1
	)
	augmentation := "zR"
	augmentationData := []byte{encodingRelative}
	if hasPersonality {
		augmentation = "zPLR"
		augmentationData = []byte{
			encodingIndirect | encodingRelative, 0, 0, 0, 0, // P: the personality
			encodingRelative, // L: the encoding of pointers to LSDAs
			encodingRelative, // R: the encoding of pointers to code
		}
	}
	if signsWithBKey {
		augmentation += "B"
	}
	start := len(out)
	out = append(out, 0, 0, 0, 0) // the length
	out = append(out, 0, 0, 0, 0) // the id of a CIE
	out = append(out, version)
	out = append(out, augmentation...)
	out = append(out, 0, codeAlignment)
	out = AppendSLEB(out, -int64(c.WordBytes)) // the data alignment
	out = append(out, c.ReturnAddress, byte(len(augmentationData)))
	personality = len(out) + 1
	out = append(out, augmentationData...)
	initial := Program{Bytes: out}
	if c.HasLinkRegister {
		initial.FrameAt(c.StackPointer, 0)
	} else {
		initial.FrameAt(c.StackPointer, int32(c.WordBytes))
		initial.Saved(uint16(c.ReturnAddress), 1)
	}
	return finishRecord(initial.Bytes, start), personality
}

// AppendFunction appends a frame description entry (FDE). common is the offset of its CIE in out.
func AppendFunction(out []byte, common int, codeSize uint32, hasTable bool, program []byte) []byte {
	start := len(out)
	out = append(out, 0, 0, 0, 0) // the length
	out = binary.LittleEndian.AppendUint32(out, uint32(len(out)-common))
	out = append(out, 0, 0, 0, 0) // the pointer to the code
	out = binary.LittleEndian.AppendUint32(out, codeSize)
	// The augmentation data is its own length, and then any pointer to the LSDA.
	if hasTable {
		out = append(out, 4, 0, 0, 0, 0)
	} else {
		out = append(out, 0)
	}
	out = append(out, program...)
	return finishRecord(out, start)
}

// finishRecord pads a record with DW_CFA_nop, and fills in its length.
func finishRecord(out []byte, start int) []byte {
	for (len(out)-start)%4 != 0 {
		out = append(out, 0)
	}
	binary.LittleEndian.PutUint32(out[start:], uint32(len(out)-start-4))
	return out
}
