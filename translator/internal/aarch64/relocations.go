package aarch64

import (
	"debug/elf"

	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/risc"
)

// This file has the tables behind references.go.

// The instructions that name a label or a symbol, with their fields zero.
const (
	jumpBits       = 0x14000000
	callBits       = 0x94000000
	branchBits     = 0x54000000
	zeroBranchBits = 0x34000000
	bitBranchBits  = 0x36000000
	adrBits        = 0x10000000
	adrpBits       = 0x90000000
	literalBits    = 0x1c000000
	nopBits        = 0xd503201f

	// nonZeroBit inverts a branch on a register.
	nonZeroBit = 1 << 24
)

var (
	jumpReach      = codebuf.Reach{ShortBytes: 4, LongBytes: 4}
	branchReach    = codebuf.Reach{ShortBytes: 4, LongBytes: 8, Min: -1 << 20, Max: 1<<20 - 4}
	bitBranchReach = codebuf.Reach{ShortBytes: 4, LongBytes: 8, Min: -1 << 15, Max: 1<<15 - 4}
	dataReach      = codebuf.Reach{ShortBytes: 4, LongBytes: 16, Min: -1 << 20, Max: 1<<20 - 4}
)

// A relocation is an ELF relocation type, and the modifier that asks for it in assembly text.
type relocation struct {
	kind     elf.R_AARCH64
	modifier string
}

// symbolModes has the relocations of a symbolic addressing mode: for the page, and to add the rest or load from it.
var symbolModes = [...]struct{ page, add, load relocation }{
	inPage: {
		page: relocation{elf.R_AARCH64_ADR_PREL_PG_HI21, ""},
		add:  relocation{elf.R_AARCH64_ADD_ABS_LO12_NC, ":lo12:"},
		load: relocation{modifier: ":lo12:"},
	},
	risc.AtGOT: {
		page: relocation{elf.R_AARCH64_ADR_GOT_PAGE, ":got:"},
		load: relocation{elf.R_AARCH64_LD64_GOT_LO12_NC, ":got_lo12:"},
	},
	atGOTTPRel: {
		page: relocation{elf.R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, ":gottprel:"},
		load: relocation{elf.R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, ":gottprel_lo12:"},
	},
	atTLSDesc: {
		page: relocation{elf.R_AARCH64_TLSDESC_ADR_PAGE21, ":tlsdesc:"},
		add:  relocation{elf.R_AARCH64_TLSDESC_ADD_LO12_NC, ":tlsdesc_lo12:"},
		load: relocation{elf.R_AARCH64_TLSDESC_LD64_LO12_NC, ":tlsdesc_lo12:"},
	},
}

// lowRelocations is for an access inPage, by the log2 of its size.
var lowRelocations = [...]elf.R_AARCH64{
	elf.R_AARCH64_LDST8_ABS_LO12_NC, elf.R_AARCH64_LDST16_ABS_LO12_NC, elf.R_AARCH64_LDST32_ABS_LO12_NC,
	elf.R_AARCH64_LDST64_ABS_LO12_NC, elf.R_AARCH64_LDST128_ABS_LO12_NC,
}
