package linker

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/linker/internal/object"
)

// relocForm says what a relocation's addend means.
type relocForm uint8

const (
	// direct: the symbol plus the addend is the target. Types that a table omits have this form.
	direct relocForm = iota
	// fixed is direct, and possible only in an executable that is linked at a fixed address.
	fixed
	// relative: the target less a base, which is near the instruction, or anywhere for data.
	relative
	// indirect: a table slot that holds the symbol's address. The addend is no part of the target.
	indirect
)

// arch is all that this package knows about an architecture.
type arch struct {
	forms map[uint32]relocForm
	// codeBias is added to a relative addend in code to get the target.
	codeBias int64

	// jump is the switchboard's instruction, and jumpReloc gives it a target.
	jump      []byte
	jumpReloc object.Reloc
	// moveJump keeps a linked jump's target when the jump moves down by some bytes.
	moveJump func(jump []byte, down int)
	// trap fills the space between jumps.
	trap byte

	// addressAt recognises an instruction at code[at] that takes an address in its own section,
	// for which the assembler leaves no relocation. It returns the one that is missing, without
	// a symbol and with the addend for the start of the section.
	addressAt func(code []byte, at int) (object.Reloc, bool)
}

var arches = map[elf.Machine]*arch{
	elf.EM_X86_64: {
		forms: map[uint32]relocForm{
			uint32(elf.R_X86_64_64):            direct,
			uint32(elf.R_X86_64_32):            fixed,
			uint32(elf.R_X86_64_32S):           fixed,
			uint32(elf.R_X86_64_PC32):          relative,
			uint32(elf.R_X86_64_PLT32):         relative,
			uint32(elf.R_X86_64_PC64):          relative,
			uint32(elf.R_X86_64_GOTPCREL):      indirect,
			uint32(elf.R_X86_64_GOTPCRELX):     indirect,
			uint32(elf.R_X86_64_REX_GOTPCRELX): indirect,
			uint32(elf.R_X86_64_GOT64):         indirect,
		},
		codeBias:  4,
		jump:      []byte{0xe9, 0, 0, 0, 0},
		jumpReloc: object.Reloc{Offset: 1, Type: uint32(elf.R_X86_64_PLT32), Addend: -4},
		moveJump: func(jump []byte, down int) {
			binary.LittleEndian.PutUint32(jump[1:], binary.LittleEndian.Uint32(jump[1:])+uint32(down))
		},
		trap:      0xcc,
		addressAt: x8664AddressAt,
	},
}

// x8664AddressAt recognises lea disp32(%rip), %reg.
func x8664AddressAt(code []byte, at int) (object.Reloc, bool) {
	const length = 7
	if at+length > len(code) || code[at]&0xfb != 0x48 || code[at+1] != 0x8d || code[at+2]&0xc7 != 0x05 {
		return object.Reloc{}, false
	}
	target := int64(at+length) + int64(int32(binary.LittleEndian.Uint32(code[at+3:])))
	return object.Reloc{Offset: uint64(at + 3), Type: uint32(elf.R_X86_64_PC32), Addend: target - 4}, true
}
