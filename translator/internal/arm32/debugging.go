package arm32

import (
	"debug/elf"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

var debugging = target.Debugging{Register: debugRegister, TLSOffset: uint32(elf.R_ARM_TLS_LDO32), MovesDown: 1}

// debugRegister names no vector, which DWARF would have as two doubles.
func debugRegister(r mir.Reg, class mir.RegClass) (uint16, bool) {
	return dwarfNumber(r), class != mir.Vector
}
