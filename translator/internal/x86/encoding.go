package x86

import "example.com/sz/translator/internal/mir"

// An encoding says how an operation is assembled and printed.
type encoding struct {
	name string
	// opcode has up to three bytes, the first highest.
	opcode    uint32
	prefix    byte
	extension byte
	layout    layout
	reg, rm   operandKind
	sizing    sizing
	immediate immediate
	quirk     quirk
	traits    mir.Traits
	// onWords is set if the operand is as wide as an address, whatever Size says.
	onWords bool
}

// A layout says where the operands go.
type layout uint8

const (
	bare     layout = iota // none, or implied
	toReg                  // ModRM; the reg field is the destination
	toRM                   // ModRM; the r/m field is the destination
	extended               // ModRM; the reg field is part of the opcode
	inOpcode               // one register, in the opcode's low bits
	branch                 // a displacement to a label or a global
)

// An operandKind is the registers that a field names.
type operandKind uint8

const (
	sizedReg operandKind = 0 // as wide as the instruction's Size
	byteReg  operandKind = 1
	wordReg  operandKind = 2
	longReg  operandKind = 4
	quadReg  operandKind = 8
	sseReg   operandKind = 16
)

// A sizing says how Size shows in the instruction. Those from by64 on put it in the mnemonic too.
type sizing uint8

const (
	unsized  sizing = iota
	always64        // REX.W
	by64            // 4 or 8
	byWidth         // 2, 4 or 8
	withByte        // 1 too, by the opcode before this one
)

type immediate uint8

const (
	noImmediate immediate = iota
	oneByte
	twoBytes
	fullSize    // as wide as the operation, up to four bytes
	shortenable // fullSize, or one byte by the opcode two after this one
	quadword
)

// A quirk is a rule for a few operations. Where there are two encodings we take llvm-mc's, so that
// our assembly text gives the bytes that we do.
type quirk uint8

const (
	noQuirk          quirk = iota
	conditional            // Cond is part of the opcode and the mnemonic
	reversible             // between registers, the toRM opcode two before this one is used
	accumulator            // there is a shorter form for rax and a full immediate
	testsAccumulator       // likewise, for test
	shiftByCL              // the count is implied
	shiftByCount           // there is a shorter form for a count of one
	indirect               // the operand is printed after a star
)

const (
	tied      = mir.Pure | mir.Tied
	reading   = mir.Pure | mir.TakesMemory
	updating  = tied | mir.TakesMemory
	commuting = updating | mir.Commutes
	packed    = tied | mir.TakesVector
	comparing = reading | mir.SetsFlags
	calling   = mir.Constrained | mir.Calls
)

func arithmetic(name string, row uint32, traits mir.Traits) encoding {
	return encoding{name: name, layout: toReg, opcode: row<<3 | 3, sizing: withByte, quirk: reversible, traits: traits}
}

func arithmeticImm(name string, row byte, traits mir.Traits) encoding {
	return encoding{name: name, layout: extended, opcode: 0x81, extension: row, sizing: withByte, immediate: shortenable, quirk: accumulator, traits: traits}
}

func inPlace(name string, row uint32) encoding {
	return encoding{name: name, layout: toRM, opcode: row<<3 | 1, sizing: withByte}
}

func shift(name string, row byte) encoding {
	return encoding{name: name, layout: extended, opcode: 0xd3, extension: row, sizing: withByte, quirk: shiftByCL, traits: mir.Tied | mir.Constrained}
}

func shiftImm(name string, row byte) encoding {
	return encoding{name: name, layout: extended, opcode: 0xc1, extension: row, sizing: withByte, immediate: oneByte, quirk: shiftByCount, traits: tied}
}

func onMemory(name string, opcode uint32, extension byte) encoding {
	return encoding{name: name, layout: extended, opcode: opcode, extension: extension}
}

func sse(name string, prefix byte, opcode uint32, traits mir.Traits) encoding {
	return encoding{name: name, layout: toReg, prefix: prefix, opcode: 0x0f00 | opcode, reg: sseReg, rm: sseReg, traits: traits}
}

func vectorShift(name string, opcode uint32, extension byte) encoding {
	return encoding{name: name, layout: extended, prefix: 0x66, opcode: 0x0f00 | opcode, extension: extension, rm: sseReg, immediate: oneByte, traits: tied}
}

func (e encoding) withByte() encoding {
	e.immediate = oneByte
	return e
}

// operands gives the registers in the reg and r/m fields. The second is unused with a memory operand.
func (e *encoding) operands(in *mir.Inst) (reg, rm mir.Reg) {
	switch {
	case in.Def == 0:
		return in.Use[0], in.Use[1]
	case e.layout == toReg:
		return in.Def, in.Use[1]
	}
	return in.Use[0], in.Def
}

func (k operandKind) size(in *mir.Inst) uint8 {
	if k == sizedReg {
		return in.Size
	}
	return uint8(k)
}
