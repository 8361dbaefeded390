package resection

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/internal/hybrid/hexcode"
	"example.com/sz/internal/support/elfformat"
)

// machine is all that this package knows about an architecture.
type machine struct {
	format elfformat.Format
	// scan decodes a stretch of code, and reports whether it made sense.
	scan func(l *layout, r *region) bool
	// isPadding reports whether code is what an assembler or a linker puts between functions.
	isPadding func(code []byte) bool
	// form says what a type of relocation does with its addend, and how wide its field is in data.
	form func(relocType uint32) (form, int64)
	trap []byte
	// veneer is nil if no jump is too short for a relocation.
	veneer *veneer
	// anchorReach holds the offsets that code may add to one address, to reach several variables. Most have none.
	anchorReach span
	// hasHalves is set if an address takes two relocations.
	hasHalves bool
	// hasPackets is set if a distance counts from a packet's start, which may be the field itself.
	hasPackets bool
	// interworks is set if a reference to code needs a function's symbol, which tells the instruction set.
	interworks bool
}

// form says how a relocation's addend gives its target.
type form uint8

const (
	unknownForm form = iota
	direct           // the symbol plus the addend
	relative         // also less the distance from the field back to a base, which is not recorded
)

var machines = map[elf.Machine]*machine{
	elf.EM_X86_64: {
		format:    elfformat.Format{Class: elf.ELFCLASS64},
		scan:      x8664.scan,
		isPadding: x8664.isPadding,
		form:      x8664Form,
		trap:      []byte{opInt3},
		veneer:    x8664.veneer(),
	},
	elf.EM_386: {
		format:    elfformat.Format{Class: elf.ELFCLASS32, AddendField: elfformat.I386AddendField},
		scan:      x8632.scan,
		isPadding: x8632.isPadding,
		form:      x8632Form,
		trap:      []byte{opInt3},
		veneer:    x8632.veneer(),
	},
	elf.EM_AARCH64: {
		format:      elfformat.Format{Class: elf.ELFCLASS64},
		scan:        scanAArch64,
		isPadding:   isAArch64Padding,
		form:        aarch64Form,
		trap:        []byte{0, 0, 0x20, 0xd4}, // brk #0
		anchorReach: span{-256, 4096},
		hasHalves:   true,
	},
	elf.EM_ARM: {
		format:      elfformat.ARM,
		scan:        scanARM,
		isPadding:   isARMPadding,
		form:        armForm,
		trap:        []byte{0xfe, 0xde, 0xff, 0xe7}, // a udf in both instruction sets
		veneer:      &thumbVeneer,
		anchorReach: span{-armReach, armReach + 1},
		interworks:  true,
	},
	elf.EM_MIPS: {
		format:    elfformat.MIPS,
		scan:      scanMIPS,
		isPadding: isMIPSPadding,
		form:      mipsForm,
		trap:      []byte{mipsBreak, 0, 0, 0},
		hasHalves: true,
	},
	elf.EM_QDSP6: {
		format:     elfformat.Format{Class: elf.ELFCLASS32},
		scan:       scanHexagon,
		isPadding:  isHexagonPadding,
		form:       hexagonForm,
		trap:       binary.LittleEndian.AppendUint32(nil, hexcode.Trap),
		veneer:     &hexagonVeneer,
		hasHalves:  true,
		hasPackets: true,
	},
}

func formatOf(m elf.Machine) (elfformat.Format, bool) {
	if known := machines[m]; known != nil {
		return known.format, true
	}
	return elfformat.Format{}, false
}

func x8664Form(relocType uint32) (form, int64) {
	switch elf.R_X86_64(relocType) {
	case elf.R_X86_64_64, elf.R_X86_64_GOTOFF64:
		return direct, 8
	case elf.R_X86_64_32, elf.R_X86_64_32S:
		return direct, 4
	case elf.R_X86_64_PC32, elf.R_X86_64_PLT32:
		return relative, 4
	case elf.R_X86_64_PC64:
		return relative, 8
	}
	return unknownForm, 0
}

func x8632Form(relocType uint32) (form, int64) {
	switch elf.R_386(relocType) {
	case elf.R_386_32, elf.R_386_GOTOFF:
		return direct, 4
	case elf.R_386_PC32, elf.R_386_PLT32:
		return relative, 4
	}
	return unknownForm, 0
}

func aarch64Form(relocType uint32) (form, int64) {
	const plt32 = 314 // debug/elf lacks it
	switch t := elf.R_AARCH64(relocType); {
	case t == elf.R_AARCH64_ABS64:
		return direct, 8
	case t == elf.R_AARCH64_PREL64:
		return relative, 8
	case t == elf.R_AARCH64_PREL32, t == plt32:
		return relative, 4
	case t == elf.R_AARCH64_ABS32, t >= elf.R_AARCH64_MOVW_UABS_G0 && t <= elf.R_AARCH64_LDST128_ABS_LO12_NC:
		return direct, 4
	}
	return unknownForm, 0
}
