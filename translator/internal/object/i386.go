package object

import "debug/elf"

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
		ELF: elf.EM_386, Is32Bit: true, UnwindType: elf.SHT_PROGBITS, Padding: 0xcc, Call: uint32(elf.R_386_PLT32),
		Absolute:  [4]uint32{uint32(elf.R_386_8), uint32(elf.R_386_16), uint32(elf.R_386_32)},
		Relative:  [4]uint32{uint32(elf.R_386_PC8), uint32(elf.R_386_PC16), uint32(elf.R_386_PC32)},
		RelocName: func(t uint32) string { return elf.R_386(t).String() },
		Field: func(t uint32) Field {
			if int(t) < len(i386Fields) && i386Fields[t].Spelling != "" {
				return i386Fields[t]
			}
			if t == uint32(elf.R_386_NONE) || t == uint32(elf.R_386_TLS_DESC_CALL) {
				return Field{}
			}
			return Field{Bytes: 4}
		},
	}
}

var i386Fields = [...]Field{
	elf.R_386_8:           {1, "%s"},
	elf.R_386_16:          {2, "%s"},
	elf.R_386_32:          {4, "%s"},
	elf.R_386_PC8:         {1, "%s-."},
	elf.R_386_PC16:        {2, "%s-."},
	elf.R_386_PC32:        {4, "%s-."},
	elf.R_386_PLT32:       {4, "%s@PLT-."},
	elf.R_386_GOTOFF:      {4, "%s@GOTOFF"},
	elf.R_386_GOT32:       {4, "%s@GOT"},
	elf.R_386_GOT32X:      {4, "%s@GOT"}, // which gives GOT32, the same but for the linker's leave to relax it
	elf.R_386_TLS_GD:      {4, "%s@TLSGD"},
	elf.R_386_TLS_LDM:     {4, "%s@TLSLDM"},
	elf.R_386_TLS_LDO_32:  {4, "%s@DTPOFF"},
	elf.R_386_TLS_IE:      {4, "%s@INDNTPOFF"},
	elf.R_386_TLS_GOTIE:   {4, "%s@GOTNTPOFF"},
	elf.R_386_TLS_LE:      {4, "%s@NTPOFF"},
	elf.R_386_TLS_GOTDESC: {4, "%s@TLSDESC"},
}
