package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// The stack protector copies a secret, the canary, from the thread control block into the frame on
// entry, and checks before each return that no buffer overflow has changed it.

const canarySlot = 0

func (s *selector) needsCanary() bool {
	return s.f.Global().FuncAttrs&ir.ProtectStack != 0 && (len(s.f.Slots) > 0 || s.contains(ir.Alloca, 0))
}

func (s *selector) loadCanary() mir.Reg {
	return s.load(s.word, address{mode: atTCB, disp: s.canaryOffset}, false)
}

// checkCanary ends the program if the frame's canary was overwritten.
func (s *selector) checkCanary() {
	if !s.entry.hasCanary {
		return
	}
	intact := s.out.NewLabel()
	canary := s.loadCanary()
	s.emit(atSlot(canarySlot).with(opCmp, s.wordBytes, canary))
	s.branchIf(ifEqual, intact)
	suffix := ""
	if s.is32 {
		suffix = "_local" // linked into each object, so it needs no PLT
	}
	// The call does not return, so it declares no clobbers.
	fail := s.f.Extern("", "__stack_chk_fail", suffix)
	s.emitConstrained(toGlobal(opCall, fail), 0, 0, 0)
	s.emit(mir.Inst{Op: opUd2})
	s.localLabel(intact)
}
