package mips32

import (
	"debug/elf"

	"example.com/sz/internal/support/elfformat"
	"example.com/sz/translator/internal/object"
)

// The parts of e_flags.
const (
	noReorder, isPIC = 1, 2
	callsPIC         = 4
	o32, release2    = 0x1000, 0x70000000
)

// abiFlags is the contents of .MIPS.abiflags: version 0, MIPS32 release 2, general registers and floats of 32 bits,
// no second coprocessor, FPXX, and no extensions.
var abiFlags = [24]byte{0, 0, 32, 2, 1, 1, 0, 5}

func objectMachine() *object.Machine {
	const abiFlagsType, dwarfType = 0x7000002a, 0x7000001e
	return &object.Machine{
		ELF:     elf.EM_MIPS,
		Is32Bit: true,
		Flags:   noReorder | isPIC | callsPIC | o32 | release2,
		ABISections: []object.ABISection{
			{
				Name: ".MIPS.abiflags", Type: abiFlagsType, Flags: elf.SHF_ALLOC,
				Align: 8, EntrySize: uint64(len(abiFlags)), Contents: abiFlags[:],
			},
			{Name: ".reginfo"},
			{Name: ".pdr"},
		},
		UnwindType:           elf.SHT_PROGBITS,
		DebugType:            dwarfType,
		Call:                 uint32(elf.R_MIPS_PC32),
		Absolute:             [4]uint32{2: uint32(elf.R_MIPS_32)},
		Relative:             [4]uint32{2: uint32(elf.R_MIPS_PC32)},
		Branch:               uint32(elf.R_MIPS_PC16),
		RelocName:            func(kind uint32) string { return elf.R_MIPS(kind).String() },
		Nop:                  "\x00\x00\x00\x00",
		Field:                relocatedField,
		Halves:               elfformat.MIPS.Halves,
		Respell:              respell,
		LacksIFuncs:          true,
		AddressesLocalsApart: true,
	}
}

func relocatedField(kind uint32) object.Field {
	field := elfformat.MIPSAddendField(kind)
	spelled := object.Field{Bytes: field.Size, Immediate: field.Immediate}
	switch elf.R_MIPS(kind) {
	case elf.R_MIPS_32:
		spelled.Spelling = "%s"
	case elf.R_MIPS_PC32:
		spelled.Spelling = "%s-."
	case elf.R_MIPS_TLS_DTPREL32:
		spelled.Spelling, spelled.Directive = "%s", "dtprelword"
	}
	return spelled
}

// modifiers has the operator that asks for a relocation in assembly text.
var modifiers = map[elf.R_MIPS]string{
	elf.R_MIPS_HI16:           "%hi",
	elf.R_MIPS_LO16:           "%lo",
	elf.R_MIPS_GOT16:          "%got",
	elf.R_MIPS_CALL16:         "%call16",
	elf.R_MIPS_GOT_HI16:       "%got_hi",
	elf.R_MIPS_GOT_LO16:       "%got_lo",
	elf.R_MIPS_CALL_HI16:      "%call_hi",
	elf.R_MIPS_CALL_LO16:      "%call_lo",
	elf.R_MIPS_TLS_GD:         "%tlsgd",
	elf.R_MIPS_TLS_GOTTPREL:   "%gottprel",
	elf.R_MIPS_TLS_TPREL_HI16: "%tprel_hi",
	elf.R_MIPS_TLS_TPREL_LO16: "%tprel_lo",
}
