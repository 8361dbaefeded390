package target

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// ZeroableRegs is the sets of a machine's registers that -fzero-call-used-regs tells apart.
type ZeroableRegs struct {
	// Volatile is those that a call clobbers, and Scratch those of them that code may write without a record.
	Volatile, Scratch  mir.RegSet
	General, Arguments mir.RegSet
}

// ToZero is the registers that a function clears before exit, which is a return or a tail jump.
func (s *Selection) ToZero(g *ir.Global, code *mir.Func, exit *mir.Inst, regs *ZeroableRegs) mir.RegSet {
	if g.Requests == nil || g.Requests.Zeroed == 0 || g.FuncAttrs&ir.Naked != 0 {
		return 0
	}
	zeroed := g.Requests.Zeroed
	set := regs.Volatile &^ s.Preserved &^ code.ConstraintOf(exit).Uses
	if zeroed&ir.OnlyUsed != 0 {
		set &= code.Clobbered | s.Incoming | regs.Scratch
	}
	if zeroed&ir.OnlyGeneral != 0 || g.FuncAttrs&ir.NoVectorRegisters != 0 {
		set &= regs.General
	}
	if zeroed&ir.OnlyArguments != 0 {
		set &= regs.Arguments
	}
	return set
}
