package resection

// AArch64's instructions are words, and mapping symbols mark the data among them, so decoding cannot
// go astray. Only b, bl and adr are given relocations. No compiler uses the branches of shorter reach
// between functions.

import (
	"debug/elf"
	"encoding/binary"
)

const (
	wordSize   = 4
	aarch64Nop = 0xd503201f
)

func isAArch64Padding(code []byte) bool {
	for ; len(code) >= wordSize; code = code[wordSize:] {
		if word := binary.LittleEndian.Uint32(code); word != aarch64Nop && word != 0 {
			return false
		}
	}
	return len(code) == 0
}

func scanAArch64(l *layout, r *region) bool {
	if r.start%wordSize != 0 || r.end%wordSize != 0 {
		return false
	}
	reloc := l.firstRelocFrom(r.start)
	for at := r.start; at < r.end; at += wordSize {
		isLiteral := l.markAt(at).name == dataMark
		isRelocated := false
		for ; reloc < len(l.Relocs) && int64(l.Relocs[reloc].Offset) < at+wordSize; reloc++ {
			l.operands[reloc] = aarch64Operand(elf.R_AARCH64(l.Relocs[reloc].Type))
			isRelocated = true
		}
		word := binary.LittleEndian.Uint32(l.Data[at:])
		if isLiteral || word == aarch64Nop {
			continue
		}
		r.ending = aarch64Flow(word)
		r.lastCallee = -1
		r.returns = r.returns || word&0xfffff000 == 0xd65f0000
		r.maxOffset = max(r.maxOffset, aarch64Offset(word))
		if isRelocated {
			continue
		}
		if isADRP := word&0x9f000000 == 0x90000000; isADRP {
			return false
		}
		if k, ok := aarch64Link(word, at); ok {
			l.addLink(r, k)
			if r.ending == calls && !r.holds(k.target) {
				r.lastCallee = k.target
			}
		}
	}
	return true
}

func aarch64Operand(relocType elf.R_AARCH64) operand {
	switch relocType {
	case elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADR_PREL_PG_HI21_NC:
		return operand{use: paged}
	case elf.R_AARCH64_LDST8_ABS_LO12_NC, elf.R_AARCH64_LDST16_ABS_LO12_NC, elf.R_AARCH64_LDST32_ABS_LO12_NC,
		elf.R_AARCH64_LDST64_ABS_LO12_NC, elf.R_AARCH64_LDST128_ABS_LO12_NC, elf.R_AARCH64_LD_PREL_LO19,
		elf.R_AARCH64_CALL26, elf.R_AARCH64_JUMP26, elf.R_AARCH64_CONDBR19, elf.R_AARCH64_TSTBR14:
		return operand{use: accessed}
	}
	return operand{use: computed, scale: 1}
}

func aarch64Flow(word uint32) flow {
	isToRegister := word&0xfe000000 == 0xd6000000
	switch {
	case word&0xfc000000 == 0x94000000, isToRegister && word>>21&7 == 1: // bl, blr
		return calls
	case word&0xfc000000 == 0x14000000, isToRegister: // b, br, ret
		return stops
	case word&0xffe0001f == 0xd4200000, word>>16 == 0: // brk, udf
		return stops
	}
	return continues
}

// bits returns a signed field of an instruction.
func bits(word uint32, lowest, count int) int64 {
	return int64(int32(word<<(32-lowest-count)) >> (32 - count))
}

func aarch64Link(word uint32, at int64) (link, bool) {
	k := link{field: at, base: at, target: at, kind: rigidLink}
	switch {
	case word&0x7c000000 == 0x14000000: // b, bl
		k.kind = farLink
		k.target += bits(word, 0, 26) * wordSize
		k.relocType = uint32(elf.R_AARCH64_JUMP26) + word>>31
	case word&0x9f000000 == 0x10000000: // adr
		k.kind = farLink
		k.target += bits(word, 5, 19)<<2 | int64(word>>29&3)
		k.relocType = uint32(elf.R_AARCH64_ADR_PREL_LO21)
	case word&0xff000000 == 0x54000000, word&0x7e000000 == 0x34000000, word&0x3b000000 == 0x18000000:
		k.target += bits(word, 5, 19) * wordSize // b.cond, cbz, ldr of a literal
	case word&0x7e000000 == 0x36000000: // tbz
		k.target += bits(word, 5, 14) * wordSize
	default:
		return k, false
	}
	return k, true
}

// clearAArch64Field zeroes the distance in the instruction of a far link.
func clearAArch64Field(code []byte, relocType uint32) {
	keep := uint32(0xfc000000)
	if elf.R_AARCH64(relocType) == elf.R_AARCH64_ADR_PREL_LO21 {
		keep = 0x9f00001f
	}
	binary.LittleEndian.PutUint32(code, binary.LittleEndian.Uint32(code)&keep)
}

// aarch64Offset returns how far past an address an instruction may reach, or help to reach, by a
// constant. That is the last byte of an access. Addresses on the stack don't count.
func aarch64Offset(word uint32) int64 {
	const stackPointer = 31
	isVector := word>>26&1 == 1
	size := int64(1) << (word >> 30)
	if isVector && word>>23&1 == 1 {
		size = 16
	}
	switch {
	case word&0x7fe00000 == 0x52800000: // movz
		return int64(word >> 5 & 0xffff)
	case word>>5&31 == stackPointer:
		return 0
	case word&0xffc00000 == 0x91000000: // add
		return int64(word >> 10 & 0xfff)
	case word&0x3b000000 == 0x39000000: // ldr and str, scaled
		return int64(word>>10&0xfff)*size + size - 1
	case word&0x3b200000 == 0x38000000: // unscaled, or with write-back
		return bits(word, 12, 9) + size - 1
	case word&0x3a000000 == 0x28000000: // ldp and stp
		size = 4 << (word >> 31)
		if isVector {
			size = 4 << (word >> 30)
		}
		return (bits(word, 15, 7)+2)*size - 1
	case word&0xbe000000 == 0x0c000000: // ld1 and its kin, of up to four registers
		return 4*16 - 1
	}
	return 0
}
