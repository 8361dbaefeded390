package x86

import "example.com/sz/translator/internal/mir"

//go:generate go run ./isa

// The operations and their encodings are generated from the description in isa.
//
// Def is an instruction's destination. Use[0] is the source in its reg or vvvv field, or the old value of a tied Def.
// Use[1] is the r/m operand, or the base of an address. Use[2] is an address's index, or else a third source.
// A vector operation whose Size is 32 works on ymm registers.

const firstPseudo = opClear

// isBasicALU reports whether op is add, or, and, sub or xor, with a register as its destination.
func isBasicALU(op mir.Op) bool { return op >= opAdd && op <= opXorImm }

// immediateForm is the variant of an integer operation that takes an immediate for its second operand.
func immediateForm(op mir.Op) mir.Op { return op + 1 }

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
	forms     forms
	vvvv      vvvvRole
	place     place
	// memoryBytes is the width of the r/m operand in memory, unless that is Size. With memoryScales, the
	// VEX.256 form has twice as much.
	memoryBytes  uint8
	memoryScales bool
	// traits is those of the legacy form, if there is one.
	traits mir.Traits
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

// forms is a set of the ways to encode an operation.
type forms uint8

const (
	legacy forms = 1 << iota
	vex128
	vex256
)

// A vvvvRole says which operand is in VEX's vvvv field.
type vvvvRole uint8

const (
	firstSource   vvvvRole = iota + 1 // RVM: Use[0]
	lastSource                        // RMV: Use[0]
	thirdRegister                     // RVM or MVR, where the reg field is a source too: Use[2]
	destination                       // VM: Def
)

// A place says where the r/m operand may be, if not both in a register and in memory.
type place uint8

const (
	onlyRegister place = iota + 1
	onlyMemory
	scattered // in memory, with a vector of indices
)

// An operandKind is the kind of register that a field of ModRM names. For a general one it is the width in bytes.
type operandKind uint8

const (
	sizedReg operandKind = 0 // as wide as the instruction's Size
	byteReg  operandKind = 1
	wordReg  operandKind = 2
	dwordReg operandKind = 4
	qwordReg operandKind = 8
	x87Reg   operandKind = 10
	sseReg   operandKind = 16
	ymmReg   operandKind = 32
	// vectorReg is a ymm register if Size is 32, and otherwise an xmm register.
	vectorReg operandKind = 33
)

// A sizing says how an instruction's Size is encoded. Those from by64 on also give the mnemonic a suffix.
type sizing uint8

const (
	unsized    sizing = iota
	always16          // always the operand-size prefix, before the mandatory one
	alwaysVEXW        // VEX.W, but no REX.W
	always64          // always REX.W or VEX.W
	by64              // 4 bytes, or 8 with REX.W
	byWidth           // also 2, with the operand-size prefix
	withByte          // also 1, with the opcode minus one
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
	immRegister // Use[2], in the high half of a byte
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
	reversibleMove         // with VEX, the toRM form is used if that has the short prefix: the opcode plus one
	swappable              // an assembler would swap the operands for the short prefix, so the text forbids it
	narrows                // with VEX and memory, the mnemonic has a suffix for the source's width
	alsoEVEX               // the text asks for VEX, since the mnemonic alone means AVX-512's instruction
)

// operands gives the registers in the reg and r/m fields. The second is unused with a memory operand.
func (e *encoding) operands(in *mir.Inst) (reg, rm mir.Reg) {
	switch {
	case in.Def == 0:
		return in.Use[0], in.Use[1]
	case e.layout == toReg:
		return in.Def, in.Use[1]
	case e.layout == toRM && e.place == onlyRegister && e.traits&mir.Tied != 0:
		return in.Use[1], in.Def
	}
	return in.Use[0], in.Def
}

// size is the width of an operand of this kind in an instruction.
func (k operandKind) size(in *mir.Inst) uint8 {
	switch k {
	case sizedReg:
		return in.Size
	case vectorReg:
		return max(in.Size, 16)
	}
	return uint8(k)
}

func (k operandKind) isVector() bool { return k >= sseReg }

// is16 reports whether an instruction has the operand-size prefix.
func (e *encoding) is16(in *mir.Inst) bool {
	return e.sizing == always16 || e.sizing >= byWidth && in.Size == 2
}

// is64 reports whether an instruction has REX.W.
func (e *encoding) is64(in *mir.Inst) bool {
	return e.sizing == always64 || e.sizing >= by64 && in.Size == 8
}

// hasThirdRegister reports whether Use[2] is a source, in which case an address can have no index.
func (e *encoding) hasThirdRegister() bool {
	return e.vvvv == thirdRegister || e.immediate == immRegister
}

// immediateOf is an instruction's immediate. One with a Constraint has room for only a byte, in its Cond.
func (e *encoding) immediateOf(in *mir.Inst) int64 {
	if e.traits&mir.Constrained != 0 {
		return int64(in.Cond())
	}
	return in.Imm64()
}

// accessedBytes is the width of an instruction's r/m operand in memory.
func (e *encoding) accessedBytes(in *mir.Inst) uint8 {
	switch {
	case e.memoryBytes == 0:
		return in.Size
	case e.memoryScales && in.Size == 32:
		return 2 * e.memoryBytes
	}
	return e.memoryBytes
}
