package resection

import (
	"debug/elf"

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
	// jumpType is the relocation of a veneer.
	jumpType uint32
	// hasAnchors is set if code may reach several variables from one address.
	hasAnchors bool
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
		jumpType:  x8664.branchType,
	},
	elf.EM_386: {
		format:    elfformat.Format{Class: elf.ELFCLASS32, AddendField: elfformat.I386AddendField},
		scan:      x8632.scan,
		isPadding: x8632.isPadding,
		form:      x8632Form,
		trap:      []byte{opInt3},
		jumpType:  x8632.branchType,
	},
	elf.EM_AARCH64: {
		format:     elfformat.Format{Class: elf.ELFCLASS64},
		scan:       scanAArch64,
		isPadding:  isAArch64Padding,
		form:       aarch64Form,
		trap:       []byte{0, 0, 0x20, 0xd4}, // brk #0
		hasAnchors: true,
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
