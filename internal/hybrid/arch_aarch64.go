package hybrid

// AArch64 has RELA relocations, and instructions of four bytes. An address takes two: an adrp for
// the page, and one that adds the low 12 bits. Each names the whole target, so both are direct and
// are redirected alike. So are the two that load from the GOT, whose addends must be zero.
//
// The mapping symbols $x and $d mark code and data, and gcc reaches neighbouring variables from one
// section anchor, .LANCHOR0. With BTI, an indirect branch must land on a bti instruction.

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/elfformat"
)

// debug/elf lacks these.
const (
	aarch64PLT32      elf.R_AARCH64 = 314
	aarch64GOTPCREL32 elf.R_AARCH64 = 315
)

var aarch64 = arch{
	format: elfformat.Format{Class: elf.ELFCLASS64},
	forms: formsByType(map[relocForm][]elf.R_AARCH64{
		absolute: {elf.R_AARCH64_ABS32, elf.R_AARCH64_MOVW_UABS_G0, elf.R_AARCH64_MOVW_UABS_G0_NC},
		pointer:  {elf.R_AARCH64_ABS64},
		relative: {elf.R_AARCH64_PREL32, elf.R_AARCH64_PREL64, aarch64PLT32},
		viaGOT:   {aarch64GOTPCREL32},
	}),
	jump:           instruction(0x14000000), // b
	jumpReloc:      elfedit.Reloc{Type: uint32(elf.R_AARCH64_JUMP26)},
	nop:            instruction(0xd503201f),
	landingPad:     instruction(0xd503245f), // bti c, which is a nop where nothing checks
	trap:           instruction(0xd4200000), // brk #0
	tracer:         &aarch64Tracer,
	omittedReloc:   aarch64OmittedReloc,
	markerPrefixes: []string{"$x", "$d", ".LANCHOR"},
}

func instruction(word uint32) []byte { return binary.LittleEndian.AppendUint32(nil, word) }

// aarch64OmittedReloc recognises the tiny code model's adr. An adrp always has its relocation.
func aarch64OmittedReloc(code []byte, at int) (omission, bool) {
	if at%4 != 0 || at+4 > len(code) {
		return omission{}, false
	}
	const adrMask, adr = 0x9f000000, 0x10000000
	word := binary.LittleEndian.Uint32(code[at:])
	if word&adrMask != adr {
		return omission{}, false
	}
	high := int64(int32(word<<8) >> 13) // bits 5 to 23, signed
	low := int64(word >> 29 & 3)
	target := int64(at) + (high<<2 | low)
	return omission{elfedit.Reloc{Offset: uint64(at), Type: uint32(elf.R_AARCH64_ADR_PREL_LO21)}, target}, true
}
