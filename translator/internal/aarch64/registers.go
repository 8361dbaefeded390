package aarch64

import (
	"math/bits"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/risc"
)

// The registers. The vector ones come first, so that the low five bits of r-1 are the number of any.
const (
	v0 mir.Reg = 1
	x0         = v0 + 32

	zeroReg mir.Reg = 0
	// sp is in no mir.RegSet. Only the emitter names it.
	sp = x0 + 31

	sretReg      = x0 + 8
	framePointer = x0 + 29
	linkReg      = x0 + 30
	// The allocators have a scratch register of each kind, and the emitter two.
	moveScratch, vectorScratch = x0 + 15, v0 + 31
	ip0, ip1                   = x0 + 16, x0 + 17
	// These are the operands of risc.CopyBlocks.
	copyTo, copyFrom = x0 + 9, x0 + 10
	copyCount        = x0 + 11
	platformReg      = x0 + 18
)

const (
	allVectors mir.RegSet = (1<<32 - 1) << v0
	allGeneral mir.RegSet = (1<<31 - 1) << x0
	// halfSaved is v8 to v15, whose low halves a callee preserves.
	halfSaved   mir.RegSet = 0xff << (v0 + 8)
	calleeSaved            = 0x3ff<<(x0+19) | halfSaved
	// plainGeneral is the general registers that have no special job: x0 to x15, and x19 to x28.
	plainGeneral = allGeneral &^ (7<<ip0 | 3<<framePointer)
	callerSaved  = (plainGeneral | allVectors) &^ calleeSaved
)

// number is the five bits that name a register in an instruction.
func number(r mir.Reg) uint32 { return uint32(r-1) & 31 }

func isVector(r mir.Reg) bool { return r-v0 < 32 }

// dwarfNumber is a register's number in call frame information.
func dwarfNumber(r mir.Reg) uint16 {
	if isVector(r) {
		return 64 + uint16(number(r))
	}
	return uint16(number(r))
}

// sizeLetters names a float or a lane, by the log2 of its bytes.
const sizeLetters = "bhsdq"

func log2(size uint8) uint32 { return uint32(bits.TrailingZeros8(size)) }

// A condition is one of package nzcv, or one of the following.
type condition = mir.Cond

// The conditions of risc.BranchOnRegister. No instruction here takes nzcv.Always, so they start at its number.
const (
	ifZero = nzcv.Always + iota
	ifNotZero
	ifBitClear
	ifBitSet
)

// flagsFor has, for each condition, values of the flags N, Z, C and V under which it holds.
var flagsFor = [nzcv.Always]uint8{
	nzcv.Equal: 4, nzcv.HigherOrSame: 2, nzcv.Minus: 8, nzcv.Overflow: 1,
	nzcv.Higher: 2, nzcv.Less: 8, nzcv.LessOrEqual: 4,
}

// The addressing modes of this target.
const (
	atUnsignedIndex = risc.FirstTargetMode + iota // as mir.AtRegister, with an index of 32 bits
	atSignedIndex
	inPage     // the Global plus Disp, whose page is in Use[1]
	atGOTTPRel // the GOT's entry for its offset from the thread pointer
	atTLSDesc  // its TLS descriptor
)

// The kinds of shift for a register operand, in Imm.
const (
	shiftedLeft int32 = iota
	shiftedRight
	shiftedRightSigned
)

// extension is the kind of an extended register operand, in Imm, for a source of so many bytes.
func extension(size uint8, signed bool) int32 {
	if signed {
		return 4 + int32(log2(size))
	}
	return int32(log2(size))
}

// The bits of an atomic instruction's ordering, in Imm.
const (
	releases int32 = 1 << iota
	acquires
)
