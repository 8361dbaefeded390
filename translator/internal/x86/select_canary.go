package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// The stack protector copies a secret, the canary, from the thread control block into the frame on
// entry, and checks before each return that no buffer overflow has changed it. Kernels keep it elsewhere.

const fsPrefix, gsPrefix = 0x64, 0x65

func (s *selector) loadCanary() mir.Reg {
	guard := &s.F.Module.Guard
	if guard.IsGlobal {
		return s.Load(s.word, mir.Based(s.guardAddress("__stack_chk_guard")), true)
	}
	at := mir.Address{Mode: atTCB, Disp: s.canaryOffset}
	if guard.HasOffset {
		at.Disp = guard.Offset
	}
	prefix := s.guardSegment()
	switch {
	case guard.Symbol != "":
		at = mir.Based(s.guardAddress(guard.Symbol))
	case prefix != s.threadSegment().prefix:
		at.Base = s.intConstant(0)
	case s.sandboxes: // it may read only the first two words through the segment
		return s.Load(s.word, mir.Based(s.threadPointer()).Plus(at.Disp), true)
	default:
		return s.Load(s.word, at, false)
	}
	at.Mode, at.Ref = inSegment, mir.Ref(prefix)
	return s.Load(s.word, at, true)
}

// guardSegment is the prefix for the segment that holds the secret.
func (s *selector) guardSegment() byte {
	switch m := s.F.Module; {
	case m.Guard.Register == "fs":
		return fsPrefix
	case m.Guard.Register == "gs", m.CodeModel == ir.KernelModel:
		return gsPrefix
	}
	return s.threadSegment().prefix
}

func (s *selector) guardAddress(name string) mir.Reg {
	id := s.F.Extern("", name, "")
	if s.F.Module.CodeModel == ir.KernelModel {
		return s.AddressOf(s.atSymbol(mir.AtGlobal, id, 0))
	}
	return s.Load(s.word, s.atSymbol(atGOT, id, 0), false)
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
	call := toGlobal(opCall, s.F.Extern("", "__stack_chk_fail", ""))
	var uses mir.RegSet
	switch {
	case !s.is32:
	case s.F.Module.Guard == ir.StackGuard{}:
		// The C library links this one into each object, so it needs no PLT.
		call.SetGlobal(s.F.Extern("", "__stack_chk_fail", "_local"))
	default:
		call.MarkViaPLT()
		s.CopyTo(rbx, s.got)
		uses = rbx.Bit()
	}
	// The call does not return, so it declares no clobbers.
	s.EmitConstrained(call, uses, 0, 0)
	s.Emit(mir.Inst{Op: opUd2})
	s.LocalLabel(intact)
}
