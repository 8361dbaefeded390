package hybrid

// MIPS32 has REL relocations. An address takes two instructions, which each hold half of the addend; package
// elfedit gives both the whole of it, so they are redirected alike. Position-independent code loads the first
// half from the GOT. It finds the GOT from its own address, which every caller must leave in $t9, and by the
// symbol _gp_disp. Where other code calls it with a jal, the system linker adds a stub that sets $t9.
//
// The instruction after a branch, in its delay slot, runs too. LLVM's private names start with $.

import (
	"debug/elf"

	"example.com/sz/internal/hybrid/elfedit"
	"example.com/sz/internal/support/elfformat"
)

var mips32 = arch{
	format: elfformat.MIPS,
	forms: formsByType(map[relocForm][]elf.R_MIPS{
		absolute: {elf.R_MIPS_26, elf.R_MIPS_HI16},
		pointer:  {elf.R_MIPS_32},
		relative: {elf.R_MIPS_PC16, elf.R_MIPS_PC32},
		viaGOT: {
			elf.R_MIPS_GOT_DISP, elf.R_MIPS_CALL16,
			elf.R_MIPS_GOT_HI16, elf.R_MIPS_GOT_LO16, elf.R_MIPS_CALL_HI16, elf.R_MIPS_CALL_LO16,
		},
	}),
	codeBias:       4,
	hasShortAddend: byType(true, elf.R_MIPS_GOT_PAGE, elf.R_MIPS_GOT_OFST),
	// It sets $t9 for the body, and counts on neither $t9 nor $gp itself.
	jump: instructions([]uint32{
		0x03e00825, // move $at, $ra
		0x04110001, // bal here
		0x00000000, // nop
		0x8ff90010, // here: lw $t9, distance - here($ra)
		0x033fc821, // addu $t9, $t9, $ra
		0x03200009, // jr $t9
		0x0020f825, // move $ra, $at
		0x00000000, // distance:
	}),
	jumpReloc:     elfedit.Reloc{Offset: 28, Type: uint32(elf.R_MIPS_PC32), Addend: 16},
	skip:          instructions([]uint32{0x10000007, 0}), // b .+32; nop
	nop:           instruction(0),
	trap:          instruction(0x0000000d), // break
	tracer:        &mips32Tracer,
	privatePrefix: "$",
	padsSections:  true,
	// With EF_MIPS_PIC, linkers would put those stubs among the slots.
	notBoardFlags: 2,
	// GNU ld makes the addresses in gcc's unwind records relative.
	isMovable: func(s *elfedit.Section, symbol string) bool { return symbol == "_gp_disp" || isUnwind(s) },
}
