package elfformat

import "debug/elf"

// ARM is the format of 32-bit ARM.
var ARM = Format{Class: elf.ELFCLASS32, AddendField: ARMAddendField}

// ARMAddendField is [Format.AddendField] for ARM and Thumb code, as "ELF for the Arm Architecture" has it.
// A branch's addend includes the distance by which the pc is ahead: it is -8 in ARM code and -4 in Thumb.
// Both movw and movt hold the whole addend, which must fit 16 bits.
//
// Other types get no field, so what they have in the instruction stays there.
func ARMAddendField(relocType uint32) Field {
	switch elf.R_ARM(relocType) {
	case elf.R_ARM_ABS32, elf.R_ARM_REL32, elf.R_ARM_SBREL32, elf.R_ARM_TARGET1, elf.R_ARM_TARGET2,
		elf.R_ARM_GOTOFF, elf.R_ARM_GOTPC, elf.R_ARM_GOT32, elf.R_ARM_GOT_ABS, elf.R_ARM_GOT_PREL,
		elf.R_ARM_TLS_GD32, elf.R_ARM_TLS_LDM32, elf.R_ARM_TLS_LDO32, elf.R_ARM_TLS_IE32, elf.R_ARM_TLS_LE32,
		elf.R_ARM_TLS_GOTDESC, elf.R_ARM_TLS_DTPOFF32:
		return Field{Size: 4}
	case elf.R_ARM_ABS16:
		return Field{Size: 2}
	case elf.R_ARM_ABS8:
		return Field{Size: 1}
	case elf.R_ARM_PREL31:
		return Field{Size: 4, Immediate: &prel31}
	case elf.R_ARM_CALL, elf.R_ARM_JUMP24, elf.R_ARM_PC24, elf.R_ARM_PLT32:
		return Field{Size: 4, Immediate: &armBranch}
	case elf.R_ARM_MOVW_ABS_NC, elf.R_ARM_MOVT_ABS, elf.R_ARM_MOVW_PREL_NC, elf.R_ARM_MOVT_PREL:
		return Field{Size: 4, Immediate: &armMove}
	case elf.R_ARM_THM_MOVW_ABS_NC, elf.R_ARM_THM_MOVT_ABS, elf.R_ARM_THM_MOVW_PREL_NC, elf.R_ARM_THM_MOVT_PREL:
		return Field{Size: 4, Immediate: &thumbMove}
	case ARMThumbCall, elf.R_ARM_THM_JUMP24:
		return Field{Size: 4, Immediate: thumbLongBranch{}}
	case elf.R_ARM_THM_JUMP19:
		return Field{Size: 4, Immediate: &thumbConditionalBranch}
	case elf.R_ARM_THM_JUMP11:
		return Field{Size: 2, Immediate: &thumbShortBranch}
	case elf.R_ARM_THM_JUMP8:
		return Field{Size: 2, Immediate: &thumbShortConditionalBranch}
	}
	return Field{}
}

// ARMThumbCall is R_ARM_THM_CALL, which debug/elf has under its old name.
const ARMThumbCall = elf.R_ARM_THM_PC22

// A wide Thumb instruction is two halfwords. Read as one word, its first has the bits 0 to 15.
var (
	prel31                      = scattered{0, []bitRange{{0, 31}}}
	armBranch                   = scattered{2, []bitRange{{0, 24}}}
	armMove                     = scattered{0, []bitRange{{0, 12}, {16, 4}}}
	thumbMove                   = scattered{0, []bitRange{{16, 8}, {28, 3}, {10, 1}, {0, 4}}}
	thumbShortBranch            = scattered{1, []bitRange{{0, 11}}}
	thumbShortConditionalBranch = scattered{1, []bitRange{{0, 8}}}
	thumbConditionalBranch      = scattered{1, []bitRange{{16, 11}, {0, 6}, {29, 1}, {27, 1}, {10, 1}}}
	thumbLongBranchBits         = scattered{1, []bitRange{{16, 11}, {0, 10}, {27, 1}, {29, 1}, {10, 1}}}
)

// thumbLongBranch is b.w, bl and blx, which invert the two bits below the sign if that is clear.
type thumbLongBranch struct{}

func (thumbLongBranch) Get(instruction []byte) int64 {
	return invertBelowSign(thumbLongBranchBits.Get(instruction))
}

func (thumbLongBranch) Put(instruction []byte, addend int64) {
	thumbLongBranchBits.Put(instruction, invertBelowSign(addend))
}

func invertBelowSign(distance int64) int64 {
	if distance < 0 {
		return distance
	}
	return distance ^ 3<<22
}
