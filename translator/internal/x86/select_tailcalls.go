package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// A tail call pops the frame and jumps to its callee. At -O2 an ordinary call becomes one, a sibling
// call, if it has no stack arguments and only the return of its result follows. A musttail call is
// one at any level, and may have stack arguments.

// isSiblingCall reports whether the call v may become a jump.
func (s *selector) isSiblingCall(v ir.Value, call *ir.Inst) bool {
	if call.Flags&(ir.Tail|ir.ReturnsTwice) != ir.Tail || len(s.rest) != 1 || !s.allowsSiblingCalls() {
		return false
	}
	end, result := s.lookThroughJump(&s.f.Insts[s.rest[0]], v)
	if end.Op != ir.Return || end.ListLen() > 1 {
		return false
	}
	theirs, ours := s.resultAssignerFor(call), s.ownResultAssigner()
	if end.ListLen() == 0 {
		// An unused result must still be popped off the x87 stack.
		return call.Type == ir.Void || theirs.next(call.Type) != onX87
	}
	attr := s.f.Global().ResultAttr
	needsExtension := attr&ir.AttrSExt != 0 || attr&ir.AttrZExt != 0 && call.Flags&ir.ResultZExt == 0
	if s.f.List(end)[0] != result || needsExtension {
		return false
	}
	return theirs.next(call.Type) == ours.next(call.Type)
}

// allowsSiblingCalls reports whether the function's attributes and convention let a callee return for it.
func (s *selector) allowsSiblingCalls() bool {
	if s.f.Global().FuncAttrs&ir.NoTailCalls != 0 || s.out.ReturnsTwice || s.entry.hasCanary {
		return false
	}
	return s.entry.sret == 0 && s.preserved == s.calleeSaved && s.entry.arguments.popped() == 0
}

// lookThroughJump returns the instruction that runs after the current block if its terminator, end, is a
// jump, and otherwise end. It skips the phi of a block that has just that and a terminator, and also
// returns the name that v has there.
func (s *selector) lookThroughJump(end *ir.Inst, v ir.Value) (*ir.Inst, ir.Value) {
	if end.Op != ir.Jump {
		return end, v
	}
	code := s.f.BlockCode(end.Target())
	if len(code) != 2 || s.f.Insts[code[0]].Op != ir.Phi {
		return &s.f.Insts[code[0]], v
	}
	s.findEdgeInputs()
	if s.edges.inputs[s.inputsTo(end.Target())].value == v {
		v = code[0]
	}
	return &s.f.Insts[code[1]], v
}

// tailJumpRegs is the registers that can hold a callee's address through the epilogue.
func (s *selector) tailJumpRegs(arguments mir.RegSet) mir.RegSet {
	return s.callerSaved & s.general &^ arguments
}

// tailJump ends the block with a jump in place of a call, whose arguments are in the registers uses.
func (s *selector) tailJump(call mir.Inst, uses mir.RegSet) {
	jump := mir.Inst{Op: opTailJump, Mode: call.Mode}
	jump.SetGlobal(call.Global())
	if call.Op == opCallIndirect {
		free := s.tailJumpRegs(uses)
		if free == 0 {
			ir.FailUnsupported("an indirect musttail call whose arguments leave no register free")
		}
		callee := free.First()
		s.copyTo(callee, call.Use[1])
		jump.SetCalleeReg(callee)
		uses |= callee.Bit()
	}
	s.emitConstrained(jump, uses, 0, 0)
	s.rest = nil
}

// mustTailCall overwrites the function's own stack arguments, which have the same types as the callee's.
// It stages the new ones in a slot first, since one may be a copy of an old one.
func (s *selector) mustTailCall(in *ir.Inst) {
	if s.preserved != s.calleeSaved {
		ir.FailUnsupported("musttail in a convention that preserves the argument registers")
	}
	call := s.callTo(in.A)
	if call.ViaPLT() {
		// The PLT needs the GOT in ebx, but the epilogue restores the caller's ebx.
		call = s.callThroughRegister(in.A)
	}
	size := s.entry.arguments.stackBytes
	staging := atSlot(s.out.NewSlot(uint32(size), 16))
	placed := s.placeArguments(in, staging)
	if placed.stackBytes != size {
		ir.FailMalformed("a musttail call's arguments differ from its function's")
	}
	s.copyMemory(address{mode: mir.AtIncoming}, staging, size)
	s.checkCanary()
	// A variadic thunk forwards the registers that may hold its unnamed arguments.
	for r := range s.varArgRegs().All {
		s.passIn(r, s.entry.varArgs[r])
	}
	if s.f.Insts[s.rest[len(s.rest)-1]].Op != ir.Return {
		ir.FailMalformed("a musttail call is not followed by a return")
	}
	uses := s.copyToLocations()
	s.tailJump(call, uses)
}
