package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// Enter implements lower.Target.
func (s *selector) Enter() {
	g := s.F.Global()
	s.Preserved = preservedBy(g.CallConv)
	if s.has(ir.KeepFramePointer | ir.Naked) {
		s.KeepFramePointer()
		s.needsRecord = !s.has(ir.LeavesOmitFramePointer)
	}
	s.named = assigner{m: s.F.Module}
	s.LocateParams(&s.named)
	s.ReceiveParams(s.unnamedRegs())
	s.FinishParams()
	if g.Variadic && !s.has(ir.Naked) {
		s.saveUnnamedRegs()
	}
	s.AllocateSlots()
	if s.HasCanary {
		s.StoreReg(ir.I64, s.loadCanary(), mir.InSlot(lower.CanarySlot))
	}
}

func (s *selector) loadCanary() mir.Reg {
	guard := s.fixedAddress(ofGlobal(atGOT, s.F.Extern("", "__stack_chk_guard", "")))
	return s.Load(ir.I64, mir.Based(guard), true)
}

// checkCanary ends the program if the frame's canary was overwritten.
func (s *selector) checkCanary() {
	if !s.HasCanary {
		return
	}
	intact := s.Out.NewLabel()
	s.effect(opCmp, 8, s.loadCanary(), s.Load(ir.I64, mir.InSlot(lower.CanarySlot), true))
	s.BranchIf(lower.Condition{Code: ifEqual}, intact)
	// The call does not return, so it declares no clobbers.
	s.EmitConstrained(toGlobal(opCall, s.F.Extern("", "__stack_chk_fail", "")), 0, 0, 0)
	s.Trap()
	s.LocalLabel(intact)
}

// Return implements lower.Target.
func (s *selector) Return(values []ir.Value) {
	s.checkCanary()
	s.ClearLocations()
	var results assigner
	for _, v := range values {
		s.PassIn(results.nextResult(s.F.TypeOf(v)), s.ExtendForABI(v, s.F.Global().ResultAttr))
	}
	s.EmitConstrained(mir.Inst{Op: opReturn}, s.CopyToLocations(), 0, 0)
}

func (s *selector) call(v ir.Value, in *ir.Inst) {
	switch {
	case s.F.Insts[in.A].Op == ir.Asm:
		s.inlineAsm(v)
	case s.Optimizes && s.IsSquareRoot(in):
		s.squareRoot(v, *in)
	default:
		s.plainCall(v, in)
	}
}

func (s *selector) plainCall(v ir.Value, in *ir.Inst) {
	preservedBy(in.CallConv()) // rejects an unsupported convention
	s.outgoing = assigner{m: s.F.Module}
	if in.Flags&ir.MustTail != 0 {
		s.mustTailCall(in)
		return
	}
	if in.Flags&ir.ReturnsTwice != 0 {
		s.Out.ReturnsTwice = true
	}
	s.PlaceArguments(in, &s.outgoing, mir.Address{Mode: mir.AtOutgoing})
	s.ReserveOutgoing(s.outgoing.StackBytes(), s.outgoing.stackAlign)
	call := s.callTo(in.A)
	uses := s.CopyToLocations()
	if s.Optimizes && s.outgoing.stackBytes == 0 && s.isSiblingCall(v, in) {
		s.tailJump(call, uses)
		return
	}

	var single [1]ir.Value
	results := s.ResultsOf(v, &single)
	var defs mir.RegSet
	var declared, copied assigner
	for _, result := range results {
		defs |= declared.nextResult(s.F.TypeOf(result)).Bit()
	}
	s.EmitConstrained(call, uses, defs, callerSaved)
	if in.Flags&ir.Unwinds != 0 {
		s.CallSite()
	}
	for _, result := range results {
		t := s.F.TypeOf(result)
		s.Regs[result] = s.CopyFrom(copied.nextResult(t), lower.ClassOf(t))
	}
	s.NormalizeResults(v, in, results)
}

// callTo makes the instruction that calls a value, without emitting it.
func (s *selector) callTo(callee ir.Value) mir.Inst {
	if in := &s.F.Insts[callee]; s.IsDirect(in) {
		return toGlobal(opCall, in.Global())
	}
	return mir.Inst{Op: opBlr, Size: 8, Use: [3]mir.Reg{s.Reg(callee)}}
}

func toGlobal(op mir.Op, id ir.GlobalID) mir.Inst { return ofGlobal(mir.AtGlobal, id).Into(op, 8) }

// isSiblingCall reports whether the call v may become a jump. The linker may turn one to an undefined weak symbol
// into a nop, which would run into the next function.
func (s *selector) isSiblingCall(v ir.Value, call *ir.Inst) bool {
	if callee := &s.F.Insts[call.A]; s.IsDirect(callee) {
		if g := s.F.GlobalAt(callee.Global()); !g.Defined && g.Linkage == ir.Weak {
			return false
		}
	}
	isTail, _ := s.IsInTailPosition(v, call)
	return isTail && s.Preserved == calleeSaved
}

// tailJump ends the block with a jump in place of a call, whose arguments are in the registers uses.
func (s *selector) tailJump(call mir.Inst, uses mir.RegSet) {
	call.Op = opTailJump
	s.EmitConstrained(call, uses, 0, 0)
	s.Rest = nil
}

func (s *selector) mustTailCall(in *ir.Inst) {
	if s.Preserved != calleeSaved {
		ir.FailUnsupported("musttail in a convention that preserves more registers")
	}
	call := s.callTo(in.A)
	s.PlaceMustTail(in, &s.outgoing, s.named.StackBytes())
	s.checkCanary()
	// A variadic thunk forwards the registers that may hold its unnamed arguments.
	for r := range s.unnamedRegs().All {
		s.PassIn(r, s.Unnamed[r])
	}
	s.tailJump(call, s.CopyToLocations())
}
