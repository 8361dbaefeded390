package hybrid

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"example.com/sz/internal/hybrid/elfedit"
)

// relocForm says what a relocation's addend means.
type relocForm uint8

const (
	// direct: the symbol plus the addend is the target. Types that a table omits have this form.
	direct relocForm = iota
	// fixed is direct, and possible only in an executable that is linked at a fixed address.
	fixed
	// pointer is fixed in a read-only section. Elsewhere the loader can fill it in.
	pointer
	// relative: the target less a base, which is near the instruction, or anywhere for data.
	relative
	// indirect: a table slot that holds the symbol's address. The addend is no part of the target.
	indirect
)

// arch is all that this package knows about an architecture.
type arch struct {
	format elfedit.Format
	forms  map[uint32]relocForm
	// codeBias is added to a relative addend in code to get the target.
	codeBias int64

	// jump is the switchboard's instruction, and jumpReloc gives it a target. nop is as long.
	jump, nop []byte
	jumpReloc elfedit.Reloc
	// landing is what a function must start with, where indirect branches may be checked.
	landing []byte
	// trap fills the space between slots. No instruction is shorter.
	trap []byte

	// addressAt recognises an instruction at code[at] that takes an address in its own section,
	// for which the assembler leaves no relocation. It returns the one that is missing, without
	// a symbol and with the addend for the start of the section. It is nil if there is none such.
	addressAt func(code []byte, at int) (elfedit.Reloc, bool)
	// markers start the names of local symbols that stand for a place in a section, and define nothing.
	markers []string
	// helpers start the names of routines that compilers add to any file, each in a COMDAT group.
	// All copies are alike, the C library's too, so they are left to the system linker.
	helpers []string
}

var (
	x86Jump = []byte{0xe9, 0, 0, 0, 0}
	x86Trap = []byte{0xcc}
)

// The types of TLS relocation are all direct: each names the variable, whatever it yields for it.
var arches = map[elf.Machine]*arch{
	elf.EM_X86_64: {
		format: elfedit.Format{Class: elf.ELFCLASS64},
		forms: forms(map[relocForm][]elf.R_X86_64{
			fixed:    {elf.R_X86_64_32, elf.R_X86_64_32S},
			relative: {elf.R_X86_64_PC32, elf.R_X86_64_PLT32, elf.R_X86_64_PC64},
			indirect: {elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX, elf.R_X86_64_GOT64},
		}),
		codeBias: 4,
		jump:     x86Jump, jumpReloc: elfedit.Reloc{Offset: 1, Type: uint32(elf.R_X86_64_PLT32), Addend: -4},
		nop: []byte{0x0f, 0x1f, 0x44, 0, 0}, trap: x86Trap,
		addressAt: x8664AddressAt,
	},
	elf.EM_386: {
		format: elfedit.Format{Class: elf.ELFCLASS32, AddendSize: x8632AddendSize},
		forms: forms(map[relocForm][]elf.R_386{
			direct:   {elf.R_386_GOTOFF}, // its base is the GOT, which the code adds back
			fixed:    {elf.R_386_TLS_IE},
			pointer:  {elf.R_386_32},
			relative: {elf.R_386_PC32, elf.R_386_PLT32},
			indirect: {elf.R_386_GOT32, elf.R_386_GOT32X},
		}),
		codeBias: 4,
		// A PLT entry would need the GOT in %ebx. The nop is lea 0(%esi,1), %esi with a prefix.
		jump: x86Jump, jumpReloc: elfedit.Reloc{Offset: 1, Type: uint32(elf.R_386_PC32), Addend: -4},
		nop: []byte{0x2e, 0x8d, 0x74, 0x26, 0}, trap: x86Trap,
		helpers: []string{"__x86.get_pc_thunk."},
	},
	// An ADRP and the instruction that adds the low 12 bits each name the whole target, so they
	// are redirected alike. So does the pair that loads from the GOT, whose addends must be zero.
	elf.EM_AARCH64: {
		format: elfedit.Format{Class: elf.ELFCLASS64},
		forms: forms(map[relocForm][]elf.R_AARCH64{
			fixed:    {elf.R_AARCH64_ABS32, elf.R_AARCH64_MOVW_UABS_G0, elf.R_AARCH64_MOVW_UABS_G0_NC},
			pointer:  {elf.R_AARCH64_ABS64},
			relative: {elf.R_AARCH64_PREL32, elf.R_AARCH64_PREL64, aarch64PLT32},
			indirect: {aarch64GOTPCREL32},
		}),
		jump: instruction(0x14000000), jumpReloc: elfedit.Reloc{Type: uint32(elf.R_AARCH64_JUMP26)}, // b
		nop:       instruction(0xd503201f),
		landing:   instruction(0xd503245f), // bti c, which is a nop where nothing checks
		trap:      instruction(0xd4200000), // brk #0
		addressAt: aarch64AddressAt,
		markers:   []string{"$x", "$d", ".LANCHOR"},
	},
}

// debug/elf lacks these.
const (
	aarch64PLT32      elf.R_AARCH64 = 314
	aarch64GOTPCREL32 elf.R_AARCH64 = 315
)

func forms[Type ~int](types map[relocForm][]Type) map[uint32]relocForm {
	byType := map[uint32]relocForm{}
	for form, list := range types {
		for _, t := range list {
			byType[uint32(t)] = form
		}
	}
	return byType
}

func instruction(word uint32) []byte { return binary.LittleEndian.AppendUint32(nil, word) }

func startsWithAny(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// isMarker lets a program have a static called $data: a marker has no size.
func (a *arch) isMarker(s *elfedit.Symbol) bool {
	return s.Type == elf.STT_SECTION || s.Local() && s.Size == 0 && startsWithAny(s.Name, a.markers)
}

func (a *arch) isHelper(name string) bool { return startsWithAny(name, a.helpers) }

func x8632AddendSize(relocType uint32) uint64 {
	switch elf.R_386(relocType) {
	case elf.R_386_NONE, elf.R_386_TLS_DESC_CALL:
		return 0
	case elf.R_386_8, elf.R_386_PC8:
		return 1
	case elf.R_386_16, elf.R_386_PC16:
		return 2
	}
	return 4
}

// x8664AddressAt recognises lea disp32(%rip), %reg.
func x8664AddressAt(code []byte, at int) (elfedit.Reloc, bool) {
	const length = 7
	if at+length > len(code) || code[at]&0xfb != 0x48 || code[at+1] != 0x8d || code[at+2]&0xc7 != 0x05 {
		return elfedit.Reloc{}, false
	}
	target := int64(at+length) + int64(int32(binary.LittleEndian.Uint32(code[at+3:])))
	return elfedit.Reloc{Offset: uint64(at + 3), Type: uint32(elf.R_X86_64_PC32), Addend: target - 4}, true
}

// aarch64AddressAt recognises the tiny code model's adr. An adrp always has its relocation.
func aarch64AddressAt(code []byte, at int) (elfedit.Reloc, bool) {
	if at%4 != 0 || at+4 > len(code) || code[at+3]&0x9f != 0x10 {
		return elfedit.Reloc{}, false
	}
	word := binary.LittleEndian.Uint32(code[at:])
	distance := int64(int32(word<<8)>>13)<<2 | int64(word>>29&3)
	return elfedit.Reloc{Offset: uint64(at), Type: uint32(elf.R_AARCH64_ADR_PREL_LO21), Addend: int64(at) + distance}, true
}
