package mips32

import (
	"debug/elf"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

var debugging = target.Debugging{
	Register:  func(r mir.Reg, _ mir.RegClass) (uint16, bool) { return uint16(r), true },
	TLSOffset: uint32(elf.R_MIPS_TLS_DTPREL32),
	TLSBias:   0x8000,
	MovesDown: windowLength,
}
