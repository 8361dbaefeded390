package hybrid

// x86-32 has REL relocations: an addend is in the bytes that are relocated. Calls and jumps are
// relative, as on x86-64, but data cannot be addressed from the instruction pointer. So
// position-independent code calls a thunk to learn its own address, computes the GOT's from that, and
// addresses data from there. A PLT entry expects the GOT in %ebx.

import (
	"debug/elf"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/elfformat"
)

var x8632 = arch{
	format: elfformat.Format{Class: elf.ELFCLASS32, AddendField: elfformat.I386AddendField},
	forms: formsByType(map[relocForm][]elf.R_386{
		direct:   {elf.R_386_GOTOFF}, // its base is the GOT, which the code adds back
		absolute: {elf.R_386_TLS_IE},
		pointer:  {elf.R_386_32},
		relative: {elf.R_386_PC32, elf.R_386_PLT32},
		viaGOT:   {elf.R_386_GOT32, elf.R_386_GOT32X},
	}),
	codeBias: 4,
	jump:     x86Jump,
	// It is not PLT32, since a slot cannot count on %ebx.
	jumpReloc:     elfedit.Reloc{Offset: 1, Type: uint32(elf.R_386_PC32), Addend: -4},
	nop:           []byte{0x2e, 0x8d, 0x74, 0x26, 0}, // lea %cs:0(%esi,1), %esi
	trap:          x86Trap,
	tracer:        &x8632Tracer,
	bodyListReloc: uint32(elf.R_386_32),
	thunkPrefixes: []string{"__x86.get_pc_thunk."},
}

// x8632Sandboxed is for Native Client's sandbox. Functions start bundles there, and so do their slots, whose direct
// jumps are valid. A segment's prefix and int3 are not, nor are the tracer's calls of the system.
func x8632Sandboxed() *arch {
	a := x8632
	a.nop = x8664.nop
	a.trap = []byte{0xf4} // hlt
	a.tracer = nil
	a.fillsAlignment = true
	return &a
}
