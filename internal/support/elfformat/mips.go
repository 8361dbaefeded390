package elfformat

import "debug/elf"

// MIPS is the format of the o32 ABI.
var MIPS = Format{
	Class:       elf.ELFCLASS32,
	AddendField: MIPSAddendField,
	Halves:      &Halves{High: uint32(elf.R_MIPS_HI16), Page: uint32(elf.R_MIPS_GOT16), Low: uint32(elf.R_MIPS_LO16)},
}

// MIPSAddendField is [Format.AddendField] for o32. R_MIPS_HI16 and R_MIPS_GOT16 are given the whole addend,
// and store its high half: see [Halves]. The two halves of a TLS offset are no such pair, and each
// holds all of a small addend.
//
// Other types get no field, so what they have in the instruction stays there.
func MIPSAddendField(relocType uint32) Field {
	switch elf.R_MIPS(relocType) {
	case elf.R_MIPS_32, elf.R_MIPS_REL32, elf.R_MIPS_GPREL32, elf.R_MIPS_PC32, elf.R_MIPS_TLS_DTPREL32,
		elf.R_MIPS_TLS_TPREL32:
		return Field{Size: 4}
	case elf.R_MIPS_26:
		return Field{Size: 4, Immediate: &mipsJump}
	case elf.R_MIPS_PC16:
		return Field{Size: 4, Immediate: &mipsBranch}
	case elf.R_MIPS_HI16, elf.R_MIPS_GOT16:
		return Field{Size: 4, Immediate: mipsHigh{}}
	case elf.R_MIPS_LO16, elf.R_MIPS_GPREL16, elf.R_MIPS_LITERAL, elf.R_MIPS_CALL16, elf.R_MIPS_TLS_GD,
		elf.R_MIPS_TLS_LDM, elf.R_MIPS_TLS_GOTTPREL, elf.R_MIPS_TLS_DTPREL_HI16, elf.R_MIPS_TLS_DTPREL_LO16,
		elf.R_MIPS_TLS_TPREL_HI16, elf.R_MIPS_TLS_TPREL_LO16:
		return Field{Size: 4, Immediate: mipsLow{}}
	}
	return Field{}
}

var (
	mipsJump   = scattered{2, []bitRange{{0, 26}}}
	mipsBranch = scattered{2, []bitRange{{0, 16}}}
)

// mipsLow is the low half of an instruction. Most relocations have it, so it is no [scattered].
type mipsLow struct{}

func (mipsLow) Get(instruction []byte) int64 { return signed(instruction[:2]) }

func (mipsLow) Put(instruction []byte, addend int64) { putSigned(instruction[:2], addend) }

// mipsHigh is the high half of an addend. It is rounded, since the low half is signed.
type mipsHigh struct{}

func (mipsHigh) Get(instruction []byte) int64 { return mipsLow{}.Get(instruction) << 16 }

func (mipsHigh) Put(instruction []byte, addend int64) {
	mipsLow{}.Put(instruction, (addend+0x8000)>>16)
}
