package x86

import (
	"debug/elf"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

func (a *arch) debugging() target.Debugging {
	firstSSE, tlsOffset := uint16(17), uint32(elf.R_X86_64_DTPOFF64)
	if a.is32 {
		firstSSE, tlsOffset = 21, uint32(elf.R_386_TLS_LDO_32)
	}
	register := func(r mir.Reg, _ mir.RegClass) (uint16, bool) {
		if isSSE(r) {
			return firstSSE + uint16(hwEncoding(r)), true
		}
		return uint16(a.dwarfNumber(r)), !isX87(r)
	}
	return target.Debugging{Register: register, TLSOffset: tlsOffset, MovesDown: 1}
}
