package risc

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// This file has a function's entry, its calls and its returns.

// An Assigner hands out the locations of arguments, or the registers of results.
type Assigner interface {
	lower.Assigner
	// Reset starts another signature.
	Reset(m *ir.Module, conv ir.CallConv, isVariadic bool)
	// StackAlign is the greatest alignment of the arguments on the stack so far.
	StackAlign() uint64
	// HasHome reports whether the signature's stack arguments start with Machine.HomeBytes for those in registers.
	HasHome() bool
	NextResult(t ir.Type) mir.Reg
}

// A Convention is what a target's calls need beside its Assigner.
type Convention interface {
	// PreservedBy is the registers that a convention's functions must leave unchanged. It rejects an unsupported one.
	PreservedBy(conv ir.CallConv) mir.RegSet
	// UnnamedRegs is the registers that may hold the unnamed arguments of a variadic function.
	UnnamedRegs() mir.RegSet
	// SaveUnnamedRegs stores those where va_arg will find them.
	SaveUnnamedRegs()
	VAStart(list mir.Address)
}

// Results is what a Target adds if a result may share a register, take two, or take one of another class. A place is
// what NextResult has returned.
type Results interface {
	// PassResult queues a result with PassIn.
	PassResult(place mir.Reg, t ir.Type, r mir.Reg)
	RegsOfResult(place mir.Reg, t ir.Type) mir.RegSet
	// TakeResults replaces the place that each has in Regs by its value. A call has just filled those registers.
	TakeResults(results []ir.Value, filled mir.RegSet)
}

// Enter implements lower.Target.
func (s *Selector) Enter() {
	g := s.F.Global()
	s.Preserved = s.target.PreservedBy(g.CallConv)
	if s.Has(ir.KeepFramePointer | ir.Naked) {
		s.KeepFramePointer()
		s.needsRecord = !s.Has(ir.LeavesOmitFramePointer)
	}
	if s.Has(ir.CallsFentry) {
		ir.FailUnsupported("-mfentry, on a machine other than x86")
	}
	if s.Has(ir.NoVectorRegisters) {
		s.Preserved &^= s.VectorRegs &^ s.machine.CalleeSaved
	}
	s.Params.Reset(s.F.Module, g.CallConv, g.Variadic)
	s.LocateParams(s.Params)
	s.ReceiveParams(s.unnamedRegs())
	s.FinishParams()
	if g.Variadic && !s.Has(ir.Naked) {
		s.target.SaveUnnamedRegs()
	}
	s.AllocateSlots()
	if s.HasCanary {
		s.StoreReg(s.Word, s.loadCanary(), mir.InSlot(lower.CanarySlot))
	}
}

func (s *Selector) unnamedRegs() mir.RegSet {
	if !s.F.Global().Variadic {
		return 0
	}
	return s.target.UnnamedRegs()
}

func (s *Selector) loadCanary() mir.Reg {
	if guard := &s.F.Module.Guard; guard.Register != "" && !guard.IsGlobal {
		return s.Load(s.Word, mir.Based(s.target.GuardBase(guard.Register)).Plus(guard.Offset), true)
	}
	guard := s.FixedAddress(OfGlobal(AtGOT, s.F.Extern("", "__stack_chk_guard", "")))
	return s.Load(s.Word, mir.Based(guard), true)
}

// checkCanary ends the program if the frame's canary was overwritten.
func (s *Selector) checkCanary() {
	if !s.HasCanary {
		return
	}
	intact := s.Out.NewLabel()
	difference := s.ALU(s.machine.Sub, s.wordBytes, s.loadCanary(), s.Load(s.Word, mir.InSlot(lower.CanarySlot), true))
	s.BranchIf(s.target.CompareWith(ir.EQ, s.wordBytes, difference, 0), intact)
	// The call does not return, so it declares no clobbers.
	s.EmitConstrained(CallOf(s.F.Extern("", "__stack_chk_fail", "")), 0, 0, 0)
	s.Trap()
	s.LocalLabel(intact)
}

// Return implements lower.Target.
func (s *Selector) Return(values []ir.Value) {
	s.checkCanary()
	s.ClearLocations()
	g := s.F.Global()
	s.outgoing.Reset(s.F.Module, g.CallConv, g.Variadic)
	if s.returnsSRet() {
		s.PassIn(s.machine.SRetResult, s.SRet)
	}
	for _, v := range values {
		at, r := s.outgoing.NextResult(s.F.TypeOf(v)), s.ExtendForABI(v, g.ResultAttr)
		if s.results != nil {
			s.results.PassResult(at, s.F.TypeOf(v), r)
		} else {
			s.PassIn(at, r)
		}
	}
	s.EmitConstrained(mir.Inst{Op: Return}, s.CopyToLocations(), 0, 0)
}

func (s *Selector) returnsSRet() bool {
	return s.machine.SRetResult != 0 && s.SRet != 0 && s.F.Global().Type == ir.Void
}

func (s *Selector) call(v ir.Value, in *ir.Inst) {
	switch {
	case s.F.Insts[in.A].Op == ir.Asm:
		s.inlineAsm(v)
	case s.Optimizes && s.IsSquareRoot(in):
		s.squareRoot(v, *in)
	default:
		s.PlainCall(v, in)
	}
}

// PlainCall selects v, which is a call of a function.
func (s *Selector) PlainCall(v ir.Value, in *ir.Inst) {
	s.target.PreservedBy(in.CallConv()) // rejects an unsupported convention
	s.outgoing.Reset(s.F.Module, in.CallConv(), in.Flags&ir.Variadic != 0)
	if in.Flags&ir.MustTail != 0 {
		s.mustTailCall(in)
		return
	}
	if in.Flags&ir.ReturnsTwice != 0 {
		s.Out.ReturnsTwice = true
	}
	s.PlaceArguments(in, s.outgoing, mir.Address{Mode: mir.AtOutgoing})
	stackBytes := s.outgoing.StackBytes()
	stackAlign := s.outgoing.StackAlign()
	callee := s.calleeReg(in.A)
	uses := s.CopyToLocations()
	if s.Optimizes && stackBytes <= s.machine.HomeBytes && s.isSiblingCall(v, in) {
		s.tailJump(in.A, callee, uses)
		return
	}
	s.ReserveOutgoing(stackBytes, stackAlign)

	results := s.ResultsOf(v, &s.single)
	var defs mir.RegSet
	s.outgoing.Reset(s.F.Module, in.CallConv(), in.Flags&ir.Variadic != 0)
	for _, result := range results {
		// Regs has the physical register until the copy.
		s.Regs[result] = s.outgoing.NextResult(s.F.TypeOf(result))
		defs |= s.Regs[result].Bit()
		if s.results != nil {
			defs |= s.results.RegsOfResult(s.Regs[result], s.F.TypeOf(result))
		}
	}
	s.setCallee(s.AddConstrained(Call, uses, defs, s.machine.CallerSaved), in.A, callee)
	if in.Flags&ir.Unwinds != 0 {
		s.CallSite()
	}
	s.takeResults(results, defs)
	s.NormalizeResults(v, in, results)
}

func (s *Selector) takeResults(results []ir.Value, filled mir.RegSet) {
	if s.results != nil {
		s.results.TakeResults(results, filled)
		return
	}
	for _, result := range results {
		s.Regs[result] = s.CopyFrom(s.Regs[result], lower.ClassOf(s.F.TypeOf(result)))
	}
}

// calleeReg is the register of a function that is called, or zero if the call is direct.
func (s *Selector) calleeReg(callee ir.Value) mir.Reg {
	if in := &s.F.Insts[callee]; s.IsDirect(in) && (s.machine.LacksPLT || !s.F.AvoidsPLT(in.Global())) {
		return 0
	}
	return s.Reg(callee)
}

// setCallee completes a Call or a TailJump. r is from calleeReg.
func (s *Selector) setCallee(call *mir.Inst, callee ir.Value, r mir.Reg) {
	if r == 0 {
		OfGlobal(mir.AtGlobal, s.F.Insts[callee].Global()).Set(call)
	}
	call.Use[0] = r
}

// CallOf is a direct call.
func CallOf(id ir.GlobalID) mir.Inst { return OfGlobal(mir.AtGlobal, id).Into(Call, 0) }

// isSiblingCall reports whether the call v may become a jump. The linker may turn one to an undefined weak symbol
// into a nop, which would run into the next function.
func (s *Selector) isSiblingCall(v ir.Value, call *ir.Inst) bool {
	if callee := &s.F.Insts[call.A]; s.IsDirect(callee) {
		if g := s.F.GlobalAt(callee.Global()); !g.Defined && g.Linkage == ir.Weak {
			return false
		}
	}
	if s.F.Global().Variadic {
		return false // the callee may have a va_list that points to the saved registers
	}
	isTail, _ := s.IsInTailPosition(v, call)
	// A callee that has a home for its registers gets the function's own.
	hasRoom := s.outgoing.StackBytes() == 0 || s.outgoing.HasHome() && s.Params.HasHome()
	return isTail && hasRoom && s.Preserved == s.machine.CalleeSaved && !s.returnsSRet()
}

// tailJump ends the block with a jump in place of a call, whose arguments are in the registers uses.
func (s *Selector) tailJump(callee ir.Value, r mir.Reg, uses mir.RegSet) {
	s.setCallee(s.AddConstrained(TailJump, uses, 0, 0), callee, r)
	s.SkipRest()
}

func (s *Selector) mustTailCall(in *ir.Inst) {
	if s.Preserved != s.machine.CalleeSaved {
		ir.FailUnsupported("musttail in a convention that preserves more registers")
	}
	callee := s.calleeReg(in.A)
	s.PlaceMustTail(in, s.outgoing, s.Params.StackBytes())
	s.checkCanary()
	// A variadic thunk forwards the registers that may hold its unnamed arguments.
	for r := range s.unnamedRegs().All {
		s.PassIn(r, s.Unnamed[r])
	}
	s.tailJump(in.A, callee, s.CopyToLocations())
}

// InRegs emits an instruction whose operands, and then so many results, are in the registers from first on.
func (s *Selector) InRegs(in mir.Inst, first mir.Reg, results int, clobbers mir.RegSet, operands ...mir.Reg) {
	for i, r := range operands {
		s.CopyTo(first+mir.Reg(i), r)
	}
	s.EmitConstrained(in, (1<<len(operands)-1)<<first, (1<<results-1)<<first, clobbers)
}
