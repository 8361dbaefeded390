package hybrid

// x86-64 has RELA relocations. Code reaches functions and data by a 32-bit displacement from the end
// of the instruction. That field usually comes last, so a reference to a symbol itself has the addend
// -4. Only code that is not position-independent has absolute 32-bit addresses.

import (
	"debug/elf"
	"encoding/binary"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/elfformat"
)

var (
	x86Jump = []byte{0xe9, 0, 0, 0, 0} // jmp rel32
	x86Trap = []byte{0xcc}             // int3
)

var x8664 = arch{
	format: elfformat.Format{Class: elf.ELFCLASS64},
	forms: formsByType(map[relocForm][]elf.R_X86_64{
		absolute: {elf.R_X86_64_32, elf.R_X86_64_32S},
		pointer:  {elf.R_X86_64_64},
		toGOT:    {elf.R_X86_64_GOTPC64},
		relative: {elf.R_X86_64_PC32, elf.R_X86_64_PLT32, elf.R_X86_64_PC64},
		viaGOT:   {elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX, elf.R_X86_64_GOT64},
	}),
	codeBias:     4,
	jump:         x86Jump,
	jumpReloc:    elfedit.Reloc{Offset: 1, Type: uint32(elf.R_X86_64_PLT32), Addend: -4},
	nop:          []byte{0x0f, 0x1f, 0x44, 0, 0}, // nopl 0(%rax,%rax)
	trap:         x86Trap,
	tracer:       &x8664Tracer,
	omittedReloc: x8664OmittedReloc,
}

// x8664OmittedReloc recognises lea disp32(%rip), %reg.
func x8664OmittedReloc(code []byte, at int) (omission, bool) {
	const length = 7 // REX.W, the opcode, ModRM and the displacement
	const field = 3  // the offset of the displacement
	if at+length > len(code) {
		return omission{}, false
	}
	isLea := code[at]&0xfb == 0x48 && code[at+1] == 0x8d
	isRIPRelative := code[at+2]&0xc7 == 0x05
	if !isLea || !isRIPRelative {
		return omission{}, false
	}
	displacement := int32(binary.LittleEndian.Uint32(code[at+field:]))
	target := int64(at+length) + int64(displacement)
	r := elfedit.Reloc{Offset: uint64(at + field), Type: uint32(elf.R_X86_64_PC32), Addend: -4}
	return omission{r, target}, true
}
