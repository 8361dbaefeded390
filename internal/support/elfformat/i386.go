package elfformat

import "debug/elf"

// I386AddendField is [Format.AddendField] for x86-32, where every addend is whole bytes.
func I386AddendField(relocType uint32) Field {
	switch elf.R_386(relocType) {
	case elf.R_386_NONE, elf.R_386_TLS_DESC_CALL:
		return Field{}
	case elf.R_386_8, elf.R_386_PC8:
		return Field{Size: 1}
	case elf.R_386_16, elf.R_386_PC16:
		return Field{Size: 2}
	}
	return Field{Size: 4}
}
