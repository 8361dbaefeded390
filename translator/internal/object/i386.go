package object

import (
	"debug/elf"

	"example.com/sz/internal/support/elfformat"
)

// I386 describes the objects of x86-32.
//
// With S the symbol, A the addend, P the field's address and GOT the table's, its code needs:
//
//	R_386_32          S + A         a pointer in data
//	R_386_PC32        S + A - P     a call that binds locally; A is -4
//	R_386_PLT32       L + A - P     any other call, with GOT in %ebx; A is -4
//	R_386_GOTPC       GOT + A - P   against _GLOBAL_OFFSET_TABLE_; A is P less the address that was popped
//	R_386_GOTOFF      S + A - GOT   what binds locally, a function's own address and tables included
//	R_386_GOT32X      G + A - GOT   the slot G that holds any other address; A is 0
//	R_386_TLS_GD      general dynamic, and R_386_TLS_LDM with R_386_TLS_LDO_32 local dynamic
//	R_386_TLS_GOTIE   initial exec
//	R_386_TLS_LE      local exec
func I386() *Machine {
	return &Machine{
		ELF:        elf.EM_386,
		Is32Bit:    true,
		UnwindType: elf.SHT_PROGBITS,
		Padding:    0xcc, // int3
		Call:       uint32(elf.R_386_PLT32),
		Absolute:   [4]uint32{uint32(elf.R_386_8), uint32(elf.R_386_16), uint32(elf.R_386_32)},
		Relative:   [4]uint32{uint32(elf.R_386_PC8), uint32(elf.R_386_PC16), uint32(elf.R_386_PC32)},
		RelocName:  func(t uint32) string { return elf.R_386(t).String() },
		Field:      i386Field,
	}
}

func i386Field(relocType uint32) Field {
	field := Field{Bytes: elfformat.I386AddendField(relocType).Size}
	if int(relocType) < len(i386Spellings) {
		field.Spelling = i386Spellings[relocType]
	}
	return field
}

var i386Spellings = [...]string{
	elf.R_386_8:           "%s",
	elf.R_386_16:          "%s",
	elf.R_386_32:          "%s",
	elf.R_386_PC8:         "%s-.",
	elf.R_386_PC16:        "%s-.",
	elf.R_386_PC32:        "%s-.",
	elf.R_386_PLT32:       "%s@PLT-.",
	elf.R_386_GOTOFF:      "%s@GOTOFF",
	elf.R_386_GOT32:       "%s@GOT",
	elf.R_386_GOT32X:      "%s@GOT", // assembles to GOT32, which differs only in that the linker may not relax it
	elf.R_386_TLS_GD:      "%s@TLSGD",
	elf.R_386_TLS_LDM:     "%s@TLSLDM",
	elf.R_386_TLS_LDO_32:  "%s@DTPOFF",
	elf.R_386_TLS_IE:      "%s@INDNTPOFF",
	elf.R_386_TLS_GOTIE:   "%s@GOTNTPOFF",
	elf.R_386_TLS_LE:      "%s@NTPOFF",
	elf.R_386_TLS_GOTDESC: "%s@TLSDESC",
}
