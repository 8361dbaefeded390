package resection

// To find an x86 instruction's operands one must know its length, but not what it does. The length
// follows from its form:
//
//	prefixes | REX, VEX, EVEX or XOP | opcode | ModRM | SIB | displacement | immediate
//
// Two tables say which opcodes have a ModRM byte and which immediate. In the later opcode maps all
// instructions are alike, so extensions that add to those maps need no change here.

import "strings"

// The tables have a letter for each opcode, sixteen to a line.
//
//	.  nothing follows      m  ModRM                      r  a relative byte
//	b  a byte               M  ModRM and a byte           R  a relative doubleword
//	w  a word               Z  ModRM and z                o  an address
//	z  a (double)word       g  ModRM, and b for test      f  a far pointer
//	v  z, or a quadword     G  ModRM, and z for test      e  a word and a byte
//	p  it is a prefix       D  ModRM and a doubleword     x  it is invalid
const (
	oneByteForms = "" +
		"mmmmbz..mmmmbz.x" + "mmmmbz..mmmmbz.." + "mmmmbzp.mmmmbzp." + "mmmmbzp.mmmmbzp." +
		"................" + "................" + "..mmppppzZbM...." + "rrrrrrrrrrrrrrrr" +
		"MZMMmmmmmmmmmmmm" + "..........f....." + "oooo....bz......" + "bbbbbbbbvvvvvvvv" +
		"MMw.mmMZe.w..b.." + "mmmmbbx.mmmmmmmm" + "rrrrbbbbRRfr...." + "p.pp..gG......mm"
	twoByteForms = "" +
		"mmmmx.....x.xm.M" + "mmmmmmmmmmmmmmmm" + "mmmmxxxxmmmmmmmm" + "......x.xxxxxxxx" +
		"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "MMMMmmm.mmmmmmmm" +
		"RRRRRRRRRRRRRRRR" + "mmmmmmmmmmmmmmmm" + "...mMmmm...mMmmm" + "mmmmmmmmmmMmmmmm" +
		"mmMmMMMm........" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm"
	only32Bit = "\x06\x07\x0e\x16\x17\x1e\x1f\x27\x2f\x37\x3f\x60\x61\x82\x9a\xce\xd4\xd5\xea"
)

const (
	maxInstructionLength = 15
	noRegister           = -1

	rexB, rexX, rexR, rexW = 1, 2, 4, 8
)

// instruction is a decoded x86 instruction. Its offsets are in the section.
type instruction struct {
	span
	// opcode has the number of its map in the second byte: 0x105 is 0f 05.
	opcode int
	// displacement and immediate are empty if there is none. A branch's distance is an immediate.
	displacement, immediate span
	isBranch, isRIPRelative bool
	hasMemory, isVector     bool
	// reg and rm are ModRM's registers. In some opcodes, reg is more of the opcode.
	reg, rm, base, index int
	scale                int64
}

// decoder holds the state of decoding one instruction.
type decoder struct {
	instruction
	code                       []byte
	is64Bit                    bool
	rex                        byte
	operandSize, addressSize   bool // whether those prefixes are present
	hasRepeatNotEqual, invalid bool
}

// decode decodes the instruction at an offset, which must end within code.
func decode(code []byte, at int64, is64Bit bool) (instruction, bool) {
	d := decoder{code: code, is64Bit: is64Bit}
	d.instruction = instruction{reg: noRegister, rm: noRegister, base: noRegister, index: noRegister}
	d.span = span{at, at}
	form := d.readOpcode(d.readPrefixes())
	if strings.IndexByte("mMZgGD", form) >= 0 {
		d.readModRM()
	}
	d.immediate = d.skip(d.immediateSize(form))
	const xbegin = 0xc7
	d.isBranch = form == 'r' || form == 'R' || d.opcode == xbegin && d.reg == 7
	if form == 'o' {
		d.displacement, d.immediate = d.immediate, span{}
		d.hasMemory = true
	}
	fits := d.end <= int64(len(code)) && d.size() <= maxInstructionLength
	return d.instruction, fits && form != 'x' && !d.invalid
}

func (d *decoder) peek() byte {
	if d.end < int64(len(d.code)) {
		return d.code[d.end]
	}
	return 0
}

func (d *decoder) next() byte {
	b := d.peek()
	d.end++
	return b
}

func (d *decoder) skip(size int64) span {
	d.end += size
	return span{d.end - size, d.end}
}

// readPrefixes returns the first byte that is none.
func (d *decoder) readPrefixes() byte {
	for d.size() < maxInstructionLength {
		switch b := d.next(); {
		case d.is64Bit && b&0xf0 == 0x40:
			d.rex = b
		case oneByteForms[b] == 'p':
			d.rex = 0
			d.operandSize = d.operandSize || b == 0x66
			d.addressSize = d.addressSize || b == 0x67
			d.hasRepeatNotEqual = d.hasRepeatNotEqual || b == 0xf2
		default:
			return b
		}
	}
	d.invalid = true
	return 0
}

// readOpcode returns the opcode's letter.
func (d *decoder) readOpcode(first byte) byte {
	// In 32-bit code, VEX and EVEX take the encodings of les, lds and bound that have no memory operand.
	mayBeVEX := d.is64Bit || d.peek() >= 0xc0
	switch {
	case first == 0x0f && d.peek() == 0x38:
		d.next()
		return d.readInMap(2)
	case first == 0x0f && d.peek() == 0x3a:
		d.next()
		return d.readInMap(3)
	case first == 0x0f:
		return d.readInMap(1)
	case first == 0xc5 && mayBeVEX:
		d.readVectorPrefix(1, rexR)
		return d.readInMap(1)
	case first == 0xc4 && mayBeVEX, first == 0x8f && d.peek()&0x1f >= 8:
		return d.readInMap(d.readVectorPrefix(2, rexR|rexX|rexB) & 0x1f)
	case first == 0x62 && mayBeVEX:
		return d.readInMap(d.readVectorPrefix(3, rexR|rexX|rexB) & 7)
	case d.is64Bit && strings.IndexByte(only32Bit, first) >= 0:
		return 'x'
	}
	d.opcode = int(first)
	return oneByteForms[first]
}

// readVectorPrefix returns the first byte of the payload, whose top bits are those of REX, inverted.
func (d *decoder) readVectorPrefix(size int64, rexBits byte) byte {
	first := d.peek()
	d.skip(size)
	d.isVector = true
	if d.is64Bit {
		d.rex = ^first >> 5 & rexBits
	}
	return first
}

func (d *decoder) readInMap(number byte) byte {
	b := d.next()
	d.opcode = int(number)<<8 | int(b)
	switch number {
	case 1:
		return twoByteForms[b]
	case 2, 5, 6, 9:
		return 'm'
	case 3, 8:
		return 'M'
	case 10:
		return 'D'
	}
	return 'x'
}

// register extends a field of three bits with one of REX.
func (d *decoder) register(field, rexBit byte) int {
	if d.rex&rexBit != 0 {
		return int(field&7) + 8
	}
	return int(field & 7)
}

func (d *decoder) readModRM() {
	modRM := d.next()
	mod, rm := modRM>>6, modRM&7
	d.reg = d.register(modRM>>3, rexR)
	if mod == 3 {
		d.rm = d.register(rm, rexB)
		return
	}
	d.hasMemory = true
	if d.addressSize && !d.is64Bit { // 16-bit addressing
		if mod == 0 && rm == 6 {
			mod = 2
		}
		d.displacement = d.skip(int64(mod))
		return
	}
	base := rm
	if rm == 4 {
		sib := d.next()
		base = sib & 7
		if index := d.register(sib>>3, rexX); index != 4 || d.isVector && d.isGather() {
			d.index = index
			d.scale = 1 << (sib >> 6)
		}
	}
	if mod == 0 && base == 5 {
		d.isRIPRelative = d.is64Bit && rm == 5
		d.displacement = d.skip(4)
		return
	}
	d.base = d.register(base, rexB)
	d.displacement = d.skip([]int64{0, 1, 4}[mod])
}

// isGather reports whether the index is a vector register, as in gathers and scatters.
func (d *decoder) isGather() bool { return d.opcode&^3 == 0x290 || d.opcode&^3 == 0x2a0 }

func (d *decoder) immediateSize(form byte) int64 {
	z := int64(4)
	if d.operandSize && d.rex&rexW == 0 {
		z = 2
	}
	isTest := d.reg&7 < 2
	const extrq = 0x178 // and insertq
	switch {
	case form == 'b', form == 'M', form == 'r', form == 'g' && isTest:
		return 1
	case form == 'v' && d.rex&rexW != 0, form == 'o' && d.is64Bit && !d.addressSize:
		return 8
	case form == 'z', form == 'Z', form == 'v', form == 'G' && isTest, form == 'R' && !d.is64Bit:
		return z
	case form == 'w', form == 'o' && d.addressSize && !d.is64Bit:
		return 2
	case d.opcode == extrq && !d.isVector && (d.operandSize || d.hasRepeatNotEqual):
		return 2
	case form == 'R', form == 'D', form == 'o':
		return 4
	case form == 'e':
		return 3
	case form == 'f':
		return z + 2
	}
	return 0
}

// signed returns the value of a field.
func signed(code []byte, field span) int64 {
	if field.size() == 0 {
		return 0
	}
	value := int64(int8(code[field.end-1]))
	for at := field.end - 2; at >= field.start; at-- {
		value = value<<8 | int64(code[at])
	}
	return value
}
