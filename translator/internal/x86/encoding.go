package x86

import "example.com/sz/translator/internal/mir"

// An encoding says how an operation is assembled and printed.
type encoding struct {
	name string
	// opcode has up to three bytes, the first highest.
	opcode uint32
	// prefix is the mandatory prefix, or zero.
	prefix byte
	// extension is the opcode extension in ModRM's reg field: the "/digit" of Intel's manual.
	extension byte
	layout    layout
	reg, rm   operandKind
	sizing    sizing
	immediate immediate
	quirk     quirk
	traits    mir.Traits
	// pointerSized is set if the operand is as wide as an address, whatever Size says.
	pointerSized bool
}

// int3Opcode fills the gaps that must never be executed.
const int3Opcode = 0xcc

// A layout says where the operands go. The comments give the "Op/En" of Intel's manual.
type layout uint8

const (
	bare     layout = iota // ZO: no operands, or implicit ones
	toReg                  // RM: ModRM's reg field is the destination
	toRM                   // MR: ModRM's r/m field is the destination
	extended               // M: ModRM's reg field is an opcode extension
	inOpcode               // O: one register, in the opcode's low bits
	branch                 // D: a displacement to a label or a global
)

// An operandKind is the kind of register that a field of ModRM names. For a general one it is the width in bytes.
type operandKind uint8

const (
	sizedReg operandKind = 0 // as wide as the instruction's Size
	byteReg  operandKind = 1
	wordReg  operandKind = 2
	dwordReg operandKind = 4
	qwordReg operandKind = 8
	sseReg   operandKind = 16
)

// A sizing says how an instruction's Size is encoded. Those from by64 on also give the mnemonic a suffix.
type sizing uint8

const (
	unsized  sizing = iota
	always64        // always REX.W
	by64            // 4 bytes, or 8 with REX.W
	byWidth         // also 2, with the operand-size prefix
	withByte        // also 1, with the opcode minus one
)

// An immediate is the width of an instruction's immediate operand.
type immediate uint8

const (
	noImmediate immediate = iota
	imm8
	imm16
	immFull    // as wide as the operation, up to four bytes
	immFullOr8 // immFull, or one sign-extended byte with the opcode plus two
	imm64
)

// A quirk is a special case in the encoding of a few operations. Where there are two encodings we take
// llvm-mc's, so that our assembly text assembles to the same bytes as our objects have.
type quirk uint8

const (
	noQuirk          quirk = iota
	conditional            // Cond is part of the opcode and the mnemonic
	reversible             // between registers, the toRM form is used: the opcode minus two
	accumulator            // there is a shorter form for rax and a full immediate
	testsAccumulator       // likewise, for test
	shiftByCL              // the count is implicit
	shiftByCount           // there is a shorter form for a count of one
	indirect               // the operand is printed after a star
)

// Common sets of traits.
const (
	tied        = mir.Pure | mir.Tied
	readsRM     = mir.Pure | mir.TakesMemory
	twoAddress  = tied | mir.TakesMemory
	commutative = twoAddress | mir.Commutes
	packed      = tied | mir.TakesVector
	comparesRM  = readsRM | mir.SetsFlags
	callTraits  = mir.Constrained | mir.Calls
)

// arithmetic is one of the eight ALU operations, from add (0) to cmp (7), on a register and r/m.
func arithmetic(name string, digit uint32, traits mir.Traits) encoding {
	return encoding{
		name: name, layout: toReg, opcode: digit<<3 | 3,
		sizing: withByte, quirk: reversible, traits: traits,
	}
}

func arithmeticImm(name string, digit byte, traits mir.Traits) encoding {
	return encoding{
		name: name, layout: extended, opcode: 0x81, extension: digit,
		sizing: withByte, immediate: immFullOr8, quirk: accumulator, traits: traits,
	}
}

// inPlace is an ALU operation whose destination is in memory.
func inPlace(name string, digit uint32) encoding {
	return encoding{name: name, layout: toRM, opcode: digit<<3 | 1, sizing: withByte}
}

func shift(name string, digit byte) encoding {
	return encoding{
		name: name, layout: extended, opcode: 0xd3, extension: digit,
		sizing: withByte, quirk: shiftByCL, traits: mir.Tied | mir.Constrained,
	}
}

func shiftImm(name string, digit byte) encoding {
	return encoding{
		name: name, layout: extended, opcode: 0xc1, extension: digit,
		sizing: withByte, immediate: imm8, quirk: shiftByCount, traits: tied,
	}
}

// mulDiv is a multiplication or division with rdx:rax as its implicit operand.
func mulDiv(name string, digit byte) encoding {
	return encoding{
		name: name, layout: extended, opcode: 0xf7, extension: digit,
		sizing: withByte, traits: mir.Constrained | mir.TakesMemory,
	}
}

func onMemory(name string, opcode uint32, extension byte) encoding {
	return encoding{name: name, layout: extended, opcode: opcode, extension: extension}
}

// sse is an operation on two SSE operands. Its opcode follows the escape byte 0x0f.
func sse(name string, prefix byte, opcode uint32, traits mir.Traits) encoding {
	return encoding{
		name: name, layout: toReg, prefix: prefix, opcode: 0x0f00 | opcode,
		reg: sseReg, rm: sseReg, traits: traits,
	}
}

func intToFloat(name string, prefix byte) encoding {
	return encoding{
		name: name, layout: toReg, prefix: prefix, opcode: 0x0f2a,
		reg: sseReg, sizing: by64, traits: twoAddress,
	}
}

func floatToInt(name string, prefix byte, opcode uint32) encoding {
	return encoding{
		name: name, layout: toReg, prefix: prefix, opcode: 0x0f00 | opcode,
		rm: sseReg, sizing: by64, traits: readsRM,
	}
}

// moveMask gathers the sign bits of a vector's lanes in a general register.
func moveMask(name string, prefix byte, opcode uint32) encoding {
	return encoding{
		name: name, layout: toReg, prefix: prefix, opcode: 0x0f00 | opcode,
		reg: dwordReg, rm: sseReg, traits: mir.Pure,
	}
}

func vectorShift(name string, opcode uint32, extension byte) encoding {
	return encoding{
		name: name, layout: extended, prefix: 0x66, opcode: 0x0f00 | opcode, extension: extension,
		rm: sseReg, immediate: imm8, traits: tied,
	}
}

func (e encoding) withImm8() encoding {
	e.immediate = imm8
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

// size is the width of an operand of this kind in an instruction.
func (k operandKind) size(in *mir.Inst) uint8 {
	if k == sizedReg {
		return in.Size
	}
	return uint8(k)
}
