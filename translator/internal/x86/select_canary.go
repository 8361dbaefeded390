package x86

import (
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// The stack protector copies a secret, the canary, from the thread control block into the frame on
// entry, and checks before each return that no buffer overflow has changed it.

func (s *selector) loadCanary() mir.Reg {
	return s.Load(s.word, mir.Address{Mode: atTCB, Disp: s.canaryOffset}, false)
}

// checkCanary ends the program if the frame's canary was overwritten.
func (s *selector) checkCanary() {
	if !s.HasCanary {
		return
	}
	intact := s.Out.NewLabel()
	canary := s.loadCanary()
	s.Emit(mir.InSlot(lower.CanarySlot).With(opCmp, s.wordBytes, canary))
	s.BranchIf(onFlags(ifEqual), intact)
	suffix := ""
	if s.is32 {
		suffix = "_local" // linked into each object, so it needs no PLT
	}
	// The call does not return, so it declares no clobbers.
	fail := s.F.Extern("", "__stack_chk_fail", suffix)
	s.EmitConstrained(toGlobal(opCall, fail), 0, 0, 0)
	s.Emit(mir.Inst{Op: opUd2})
	s.LocalLabel(intact)
}
