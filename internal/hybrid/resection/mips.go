package resection

// MIPS instructions are words, and compilers put no data among them. A call, a jump or an address always has
// its relocation, even within a section. Only a branch has none, and no compiler branches to another function.
// The instruction after a jump is its delay slot, so the last but one says how a function ends.

import (
	"debug/elf"
	"encoding/binary"
)

// The fields of an instruction.
const (
	mipsSpecial, mipsRegImm, mipsJ, mipsJal, mipsBeq, mipsCop1, mipsFirstLoad = 0, 1, 2, 3, 4, 17, 32

	mipsJr, mipsJalr, mipsBreak, mipsTeq = 8, 9, 13, 52
	mipsReturn                           = 0x03e00008 // jr $ra
)

func mipsForm(relocType uint32) (form, int64) {
	switch elf.R_MIPS(relocType) {
	case elf.R_MIPS_32, elf.R_MIPS_GPREL32, elf.R_MIPS_26, elf.R_MIPS_HI16, elf.R_MIPS_LO16, elf.R_MIPS_GOT_PAGE,
		elf.R_MIPS_GOT_OFST:
		return direct, 4
	case elf.R_MIPS_PC32:
		return relative, 4
	}
	return unknownForm, 0
}

func isMIPSPadding(code []byte) bool { return len(code)%wordSize == 0 && isZero(code) }

func scanMIPS(l *layout, r *region) bool {
	if r.start%wordSize != 0 || r.end%wordSize != 0 {
		return false
	}
	reloc := l.firstRelocFrom(r.start)
	isDelaySlot := false
	for at := r.start; at < r.end; at += wordSize {
		word := binary.LittleEndian.Uint32(l.Data[at:])
		isRelocated := false
		for ; reloc < len(l.Relocs) && int64(l.Relocs[reloc].Offset) < at+wordSize; reloc++ {
			l.operands[reloc] = mipsOperand(elf.R_MIPS(l.Relocs[reloc].Type), word)
			isRelocated = true
		}
		if isMIPSBranch(word) && !isRelocated {
			l.addLink(r, link{field: at, base: at, target: at + (1+bits(word, 0, 16))*wordSize, kind: rigidLink})
		}
		if isDelaySlot || word == 0 {
			isDelaySlot = false
			continue
		}
		r.ending, isDelaySlot = mipsFlow(word)
		r.returns = r.returns || word == mipsReturn
	}
	if isDelaySlot { // which is the first instruction of what follows
		r.ending = continues
	}
	return true
}

func mipsOperand(relocType elf.R_MIPS, word uint32) operand {
	switch {
	case relocType == elf.R_MIPS_HI16, relocType == elf.R_MIPS_GOT_PAGE:
		return operand{use: paged}
	case relocType == elf.R_MIPS_26, word>>26 >= mipsFirstLoad:
		return operand{use: accessed}
	}
	return operand{use: computed, scale: 1}
}

func isMIPSBranch(word uint32) bool {
	const likely = 16 // in the opcode
	switch opcode := word >> 26; {
	case opcode&^likely&^3 == mipsBeq: // beq, bne, blez, bgtz
		return true
	case opcode == mipsRegImm: // bltz, bgez and their kin, but no traps
		return word>>16&0xc == 0
	default: // bc1f, bc1t
		return opcode == mipsCop1 && word>>21&31 == 8
	}
}

func mipsFlow(word uint32) (_ flow, hasDelaySlot bool) {
	opcode, function := word>>26, word&63
	hasEqualOperands := word>>21&31 == word>>16&31
	isToRegister := opcode == mipsSpecial && (function == mipsJr || function == mipsJalr)
	switch {
	case opcode == mipsJal, isToRegister && word>>11&31 != 0:
		return calls, true
	case opcode == mipsJ, isToRegister, opcode == mipsBeq && hasEqualOperands:
		return stops, true
	case opcode == mipsSpecial && (function == mipsBreak || function == mipsTeq && hasEqualOperands):
		return stops, false
	}
	return continues, isMIPSBranch(word)
}
