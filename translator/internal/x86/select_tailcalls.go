package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// isSiblingCall reports whether the call v may become a jump.
func (s *selector) isSiblingCall(v ir.Value, call *ir.Inst) bool {
	if s.SRet != 0 || s.Preserved != s.calleeSaved || s.entry.arguments.popped() != 0 {
		return false
	}
	isTail, returnsValue := s.IsInTailPosition(v, call)
	if !isTail {
		return false
	}
	theirs, ours := s.resultAssignerFor(call), s.ownResultAssigner()
	if !returnsValue {
		// An unused result must still be popped off the x87 stack.
		return call.Type == ir.Void || !isX87(theirs.next(call.Type))
	}
	return theirs.next(call.Type) == ours.next(call.Type)
}

// tailJumpRegs is the registers that can hold a callee's address through the epilogue.
func (s *selector) tailJumpRegs(arguments mir.RegSet) mir.RegSet {
	return s.callerSaved & s.general &^ arguments
}

// tailJump ends the block with a jump in place of a call, whose arguments are in the registers uses.
func (s *selector) tailJump(call mir.Inst, uses mir.RegSet) {
	jump := mir.Inst{Op: opTailJump, Size: call.Size, Mode: call.Mode}
	jump.SetGlobal(call.Global())
	if call.Op == opCallIndirect {
		free := s.tailJumpRegs(uses)
		if free == 0 {
			ir.FailUnsupported("an indirect musttail call whose arguments leave no register free")
		}
		callee := free.First()
		s.CopyTo(callee, call.Use[1])
		jump.SetCalleeReg(callee)
		uses |= callee.Bit()
	}
	s.EmitConstrained(jump, uses, 0, 0)
	s.SkipRest()
}

// forwardsWide reports whether the function is a variadic thunk that must pass on whole ymm registers.
func (s *selector) forwardsWide() bool {
	return s.features.Has(cpu.AVX) && s.varArgRegs() != 0 && s.Contains(ir.Call, ir.MustTail)
}

func (s *selector) mustTailCall(in *ir.Inst) {
	if s.Preserved != s.calleeSaved {
		ir.FailUnsupported("musttail in a convention that preserves the argument registers")
	}
	if in.Flags&ir.NoTrack != 0 && s.Has(ir.BranchTargets) {
		ir.FailUnsupported("musttail with nocf_check")
	}
	call := s.callTo(in.A)
	if call.ViaPLT() {
		// The PLT needs the GOT in ebx, but the epilogue restores the caller's ebx.
		call = s.callThroughRegister(in.A)
	}
	s.outgoing = s.newAssigner(in.CallConv(), in.Flags&ir.Variadic != 0)
	s.PlaceMustTail(in, &s.outgoing, s.entry.arguments.stackBytes)
	s.checkCanary()
	// A variadic thunk forwards the registers that may hold its unnamed arguments.
	for r := range s.varArgRegs().All {
		s.PassIn(r, s.Unnamed[r])
	}
	call.Size = wideIf(s.outgoing.usesWide || s.forwardsWide())
	uses := s.CopyToLocations()
	s.tailJump(call, uses)
}
