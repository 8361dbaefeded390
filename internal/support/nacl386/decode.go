// Package nacl386 decodes the instructions of x86-32, and says which of them Native Client allows.
//
// The sandbox divides code into bundles of 32 bytes, and no instruction may cross from one into the next. So a
// decoder that starts at any bundle sees the instructions that the processor will. An indirect jump or call must
// first clear the low bits of its register, in a pair that counts as one instruction:
//
//	and $-32, %ecx; jmp *%ecx
//
// A return is a pop and such a pair, so a call must end its bundle. A direct jump goes to the start of an
// instruction or of a bundle. Only listed instructions are allowed, with listed prefixes.
//
// The translator lays out its code with this package, and szcheck validates files with it.
package nacl386

import (
	"encoding/binary"
	"strings"
)

const (
	// BundleSize is in bytes.
	BundleSize = 32
	// Halt is the instruction that fills the space which control must not reach.
	Halt = 0xf4

	maxLength = 15
)

// The prefixes.
const (
	operandSize = 0x66
	addressSize = 0x67
	lock        = 0xf0
	repne       = 0xf2
	rep         = 0xf3
	notTaken    = 0x2e // or the segment cs
	taken       = 0x3e // or the segment ds
	gs          = 0x65
)

var prefixNames = [256]string{
	operandSize: "data16", addressSize: "addr16", lock: "lock", repne: "repne", rep: "rep",
	0x26: "es", notTaken: "cs", 0x36: "ss", taken: "ds", 0x64: "fs", gs: "gs",
}

// The opcodes that lead to another map.
const (
	escape    = 0x0f
	escape38  = 0x0f38
	escape3A  = 0x0f3a
	escape3D  = 0x0f0f // 3DNow!, whose opcode follows its operands
	longVEX   = 0xc4
	shortVEX  = 0xc5
	escapeXOP = 0x8f
)

// A Status says how far an instruction could be decoded.
type Status uint8

// The statuses.
const (
	Known Status = iota
	Unknown
	Truncated // the code ends within it
)

// An Inst is a decoded instruction. Unless it is Known, its Length means nothing and only Status may be used.
type Inst struct {
	Status Status
	Length int

	// bytes has room for any reading of a longest instruction's start.
	bytes    [2 * maxLength]byte
	row      *row
	prefixes int // how many bytes
	opcode   uint32
	vex      vex
	modRM    byte
	// These are offsets in bytes. An instruction without a displacement has it where its immediates start.
	modRMAt, displacementAt, immediatesAt int
}

// vex holds the fields of a VEX or XOP prefix.
type vex struct {
	isPresent, isWide, w bool
	prefix, register     byte
	// hasStrayBits is set if it names a register of x86-64. The processor ignores those bits.
	hasStrayBits bool
}

// Decode reads the instruction that code starts with.
func Decode(code []byte) (in Inst) {
	copy(in.bytes[:], code)
	for in.prefixes < maxLength && prefixNames[in.bytes[in.prefixes]] != "" {
		in.prefixes++
	}
	in.Length = in.prefixes
	in.readOpcode()
	in.modRMAt = in.Length
	in.modRM = in.bytes[in.Length]
	if in.opcode == escape3D {
		in.readModRM()
		in.opcode = in.opcode<<8 | uint32(in.next())
	}
	in.row = in.findRow()
	if in.row != nil && in.opcode>>8 != escape3D {
		in.readOperands()
	}
	switch {
	case in.Length > len(code):
		in.Status = Truncated
	case in.row == nil || in.Length > maxLength:
		in.Status = Unknown
	}
	return in
}

func (in *Inst) next() byte {
	in.Length++
	return in.bytes[in.Length-1]
}

func (in *Inst) readOpcode() {
	first := in.next()
	// These opcodes were older instructions, whose ModRM could not have such values.
	switch second := in.bytes[in.Length]; {
	case (first == longVEX || first == shortVEX) && second >= 0xc0, first == escapeXOP && second&0xdc == 0xc8:
		in.readVEX(first)
		return
	}
	in.opcode = uint32(first)
	for in.opcode == escape || in.opcode == escape38 || in.opcode == escape3A {
		in.opcode = in.opcode<<8 | uint32(in.next())
	}
}

func (in *Inst) readVEX(first byte) {
	const invertedB, invertedHighRegister = 0x20, 0x40
	opcodeMap := uint32(escape)
	fields := in.next()
	if first != shortVEX {
		switch number := uint32(fields & 0x1f); {
		case first == escapeXOP:
			opcodeMap = escapeXOP<<8 | number
		case number == 2:
			opcodeMap = escape38
		case number == 3:
			opcodeMap = escape3A
		case number != 1:
			opcodeMap = 0
		}
		in.vex.hasStrayBits = fields&invertedB == 0
		fields = in.next()
		in.vex.w = fields&0x80 != 0
	}
	in.vex.isPresent = true
	in.vex.hasStrayBits = in.vex.hasStrayBits || fields&invertedHighRegister == 0
	in.vex.register = ^fields >> 3 & 7
	in.vex.isWide = fields&4 != 0
	in.vex.prefix = [...]byte{0, operandSize, rep, repne}[fields&3]
	in.opcode = opcodeMap<<8 | uint32(in.next())
}

func (in *Inst) hasPrefix(prefix byte) bool {
	return strings.IndexByte(string(in.bytes[:in.prefixes]), prefix) >= 0
}

// opcodePrefix is the prefix that may be a part of the opcode: the last of F2 and F3, or else 66.
func (in *Inst) opcodePrefix() (found byte) {
	if in.vex.isPresent {
		return in.vex.prefix
	}
	for _, prefix := range in.bytes[:in.prefixes] {
		if prefix == rep || prefix == repne || prefix == operandSize && found == 0 {
			found = prefix
		}
	}
	return found
}

// findRow prefers a row with the very prefix and fields of VEX.
func (in *Inst) findRow() (found *row) {
	prefix := in.opcodePrefix()
	for _, r := range theTable()[key{in.opcode, in.vex.isPresent}] {
		switch {
		case !in.matchesModRM(r):
		case r.prefix == prefix && in.matchesVEX(r):
			return r
		case found == nil && (r.prefix == prefix || r.prefix == anyPrefix):
			found = r
		}
	}
	return found
}

func (in *Inst) isInMemory() bool { return in.modRM < 0xc0 }

func (in *Inst) matchesModRM(r *row) bool {
	excluded := "MX"
	if in.isInMemory() {
		excluded = "RUT"
	}
	return in.modRM&r.modRMMask == r.modRMBits && !r.has(excluded)
}

func (in *Inst) matchesVEX(r *row) bool {
	takesW := in.vex.w == (r.flags&needsW1 != 0) || strings.Contains(r.name, "|")
	return takesW && in.vex.isWide == (r.form == ymmVEX) && (in.vex.register == 0 || r.has("HB"))
}

// readModRM goes past ModRM, SIB and the displacement.
func (in *Inst) readModRM() {
	const hasSIB, noBase, noBase16 = 4, 5, 6
	in.Length++
	mod, base := in.modRM>>6, in.modRM&7
	size := 0
	switch {
	case !in.isInMemory():
	case in.hasPrefix(addressSize):
		size = int(mod)
		if mod == 0 && base == noBase16 {
			size = 2
		}
	default:
		if base == hasSIB {
			base = in.next() & 7
		}
		size = [...]int{0, 1, 4}[mod]
		if mod == 0 && base == noBase {
			size = 4
		}
	}
	in.displacementAt = in.Length
	in.Length += size
	in.immediatesAt = in.Length
}

func (in *Inst) readOperands() {
	in.displacementAt, in.immediatesAt = in.Length, in.Length
	if in.row.hasModRM {
		in.readModRM()
	}
	for _, operand := range in.row.operands {
		in.Length += in.immediateSize(operand)
	}
}

// width is that of an operand, in bytes.
func (in *Inst) width(operand string) int {
	switch operand[1:] {
	case "b", "s":
		return 1
	case "w":
		return 2
	case "v":
		if in.hasPrefix(operandSize) {
			return 2
		}
	}
	return 4
}

// immediateSize is how many bytes an operand has at the instruction's end.
func (in *Inst) immediateSize(operand string) int {
	switch operand[0] {
	case 'I', 'J':
		return in.width(operand)
	case 'L':
		return 1
	case 'F':
		return in.width("Fv") + 2
	case 'O':
		if in.hasPrefix(addressSize) {
			return 2
		}
		return 4
	}
	return 0
}

// signed reads a field of 0, 1, 2 or 4 bytes.
func (in *Inst) signed(at, size int) int32 {
	var field [4]byte
	copy(field[4-size:], in.bytes[at:at+size])
	return int32(binary.LittleEndian.Uint32(field[:])) >> (32 - 8*size)
}

// Name is the mnemonic.
func (in *Inst) Name() string {
	name, last, dependsOnW := strings.Cut(in.row.name, "|")
	if dependsOnW && in.vex.w {
		return name[:len(name)-1] + last
	}
	return name
}

// IsCall reports whether it is a near call, direct or not.
func (in *Inst) IsCall() bool { return in.row.flags&isCall != 0 }

// IsDirect reports whether it jumps or calls by a [Inst.Distance].
func (in *Inst) IsDirect() bool { return in.row.has("J") }

// Distance is from the instruction's end to its target.
func (in *Inst) Distance() int32 { return in.signed(in.immediatesAt, in.Length-in.immediatesAt) }

// IsIndirect reports whether it is a near jump or call through a register or memory.
func (in *Inst) IsIndirect() bool { return in.row.flags&(isJump|isCall) != 0 && in.row.hasModRM }

// MayRelocate reports whether a linker can change some of its bytes, and leave it as valid as it is.
func (in *Inst) MayRelocate(at, size int) bool {
	isWithin := func(start, end int) bool { return start <= at && at+size <= end }
	switch {
	case in.isExactForm():
		return false
	case in.opcode>>8 == escape3D || in.row.has("L"):
		return isWithin(in.displacementAt, in.immediatesAt)
	}
	return isWithin(in.displacementAt, in.Length)
}
