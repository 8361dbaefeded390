package x86

import (
	"example.com/sz/translator/internal/codebuf"
	"example.com/sz/translator/internal/mir"
)

// This file adds the rows of call frame information (CFI), which say how to find the canonical frame address (CFA).

func (e *emitter) addCFI(rule codebuf.Rule, r mir.Reg, distance int32) {
	e.AddRow(rule, uint16(e.dwarfNumber(r)), distance)
}

func (e *emitter) defCFA(r mir.Reg, distance int32) { e.addCFI(codebuf.DefCFA, r, distance) }

// adjustCFA notes that rsp is temporarily so many bytes below its place in the function's body.
func (e *emitter) adjustCFA(by int32) {
	if e.frame.base == rsp {
		e.defCFA(rsp, e.frame.incoming+by)
	}
}

// restoreCFI notes that registers have the caller's values again. Only x86-32 needs that: it has no red
// zone, so a signal handler may overwrite the saved copies below the stack pointer.
func (e *emitter) restoreCFI(regs mir.RegSet) {
	if !e.is32 {
		return
	}
	for r := range regs.All {
		e.addCFI(codebuf.Restored, r, 0)
	}
}
