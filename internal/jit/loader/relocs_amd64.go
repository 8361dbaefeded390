package loader

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
)

const machine = elf.EM_X86_64

const stub = "\x4c\x8b\x1d\x11\x00\x00\x00" + // mov context(%rip), %r11
	"\xff\x25\x03\x00\x00\x00" // jmp *target(%rip)

// usesTable reports whether a relocation refers to its symbol's entry in the global offset table.
func usesTable(kind uint32) bool {
	k := elf.R_X86_64(kind)
	return k == elf.R_X86_64_GOTPCREL || k == elf.R_X86_64_GOTPCRELX || k == elf.R_X86_64_REX_GOTPCRELX
}

// apply makes the field at the address place refer to value.
func apply(kind uint32, field []byte, place, value uint64) error {
	switch k := elf.R_X86_64(kind); {
	case k == elf.R_X86_64_PC32, k == elf.R_X86_64_PLT32, usesTable(kind):
		return putDistance32(field, value-place)
	case k == elf.R_X86_64_64:
		binary.LittleEndian.PutUint64(field, value)
	case k == elf.R_X86_64_PC64:
		binary.LittleEndian.PutUint64(field, value-place)
	default:
		return fmt.Errorf("the relocation %v is not supported; the code must be position-independent", k)
	}
	return nil
}
