package aarch64

import (
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
	"example.com/sz/translator/internal/target"
)

// GNU ld has no relocation for the offset of a thread-local variable.
var debugging = target.Debugging{
	Register:  func(r mir.Reg, _ mir.RegClass) (uint16, bool) { return dwarfNumber(r), true },
	MovesUp:   risc.PeepholeWindow,
	MovesDown: 1,
}
