package loader

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
)

const machine = elf.EM_AARCH64

const stub = "\x90\x00\x00\x58" + // ldr x16, target
	"\xb1\x00\x00\x58" + // ldr x17, context
	"\x00\x02\x1f\xd6" // br x16

// usesTable reports whether a relocation refers to its symbol's entry in the global offset table.
func usesTable(kind uint32) bool {
	k := elf.R_AARCH64(kind)
	return k == elf.R_AARCH64_ADR_GOT_PAGE || k == elf.R_AARCH64_LD64_GOT_LO12_NC
}

// lowShifts has the relocations for an address within its page, with the log2 of the unit in which it is given.
var lowShifts = map[elf.R_AARCH64]int{
	elf.R_AARCH64_ADD_ABS_LO12_NC: 0, elf.R_AARCH64_LDST8_ABS_LO12_NC: 0, elf.R_AARCH64_LDST16_ABS_LO12_NC: 1,
	elf.R_AARCH64_LDST32_ABS_LO12_NC: 2, elf.R_AARCH64_LDST64_ABS_LO12_NC: 3, elf.R_AARCH64_LD64_GOT_LO12_NC: 3,
	elf.R_AARCH64_LDST128_ABS_LO12_NC: 4,
}

// apply makes the field at the address place refer to value.
func apply(kind uint32, field []byte, place, value uint64) error {
	const pageMask = 1<<12 - 1
	switch k := elf.R_AARCH64(kind); k {
	case elf.R_AARCH64_CALL26, elf.R_AARCH64_JUMP26:
		insert(field, 0, 26, (value-place)>>2)
		return checkDistance(value-place, 28)
	case elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADR_GOT_PAGE:
		distance := value&^pageMask - place&^pageMask
		insert(field, 29, 2, distance>>12)
		insert(field, 5, 19, distance>>14)
		return checkDistance(distance, 33)
	case elf.R_AARCH64_PREL32:
		return putDistance32(field, value-place)
	case elf.R_AARCH64_PREL64:
		binary.LittleEndian.PutUint64(field, value-place)
	case elf.R_AARCH64_ABS64:
		binary.LittleEndian.PutUint64(field, value)
	default:
		shift, isLow := lowShifts[k]
		if !isLow {
			return fmt.Errorf("the relocation %v is not supported; the code must be position-independent", k)
		}
		if value&(1<<shift-1) != 0 {
			return fmt.Errorf("the address is not aligned as %v needs", k)
		}
		insert(field, 10, 12, value&pageMask>>shift)
	}
	return nil
}

// insert sets some bits of an instruction.
func insert(field []byte, lowest, width int, bits uint64) {
	mask := uint32(1<<width-1) << lowest
	binary.LittleEndian.PutUint32(field, binary.LittleEndian.Uint32(field)&^mask|uint32(bits)<<lowest&mask)
}
