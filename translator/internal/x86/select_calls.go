package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) call(v ir.Value, in *ir.Inst) {
	if isSelected := s.simpleCall(v, in); isSelected {
		return
	}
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
	s.preservedBy(in.CallConv()) // rejects an unsupported convention
	if in.Flags&ir.MustTail != 0 {
		s.mustTailCall(in)
		return
	}
	if in.Flags&ir.ReturnsTwice != 0 {
		s.Out.ReturnsTwice = true
	}
	placed := s.place(in, mir.Address{Mode: mir.AtOutgoing})
	s.ReserveOutgoing(placed.stackBytes, placed.stackAlign)
	call := s.callTo(in.A)
	call.Size = wideIf(placed.usesWide)
	if in.Flags&ir.NoTrack != 0 && call.Op == opCallIndirect {
		call.MarkUntracked()
	}
	uses := s.CopyToLocations()
	if in.Flags&ir.Variadic != 0 && !s.is32 {
		// A variadic callee takes the number of SSE arguments in al.
		count := s.Out.Add(opMovImm, 4)
		count.Def = rax
		count.SetImm(int32(placed.sse))
		uses |= rax.Bit()
	}
	if call.ViaPLT() {
		s.CopyTo(rbx, s.got)
		uses |= rbx.Bit()
	} else if s.Optimizes && placed.stackBytes == 0 && s.tailJumpRegs(uses) != 0 && s.isSiblingCall(v, in) {
		s.tailJump(call, uses)
		return
	}

	var single [1]ir.Value
	results := s.ResultsOf(v, &single)
	var defs mir.RegSet
	assigner := s.resultAssignerFor(in)
	s.resultRegs = s.resultRegs[:0]
	for _, result := range results {
		r := assigner.next(s.F.TypeOf(result))
		s.resultRegs = append(s.resultRegs, r)
		defs |= r.Bit()
		call.Size |= vectorSize(s.F.TypeOf(result))
	}
	constraint := s.EmitConstrained(call, uses, defs, s.callerSaved|allX87)
	constraint.Popped = placed.popped()
	if in.Flags&ir.Unwinds != 0 {
		s.CallSite()
	}
	s.copyResults(results, s.resultRegs)
	s.NormalizeResults(v, in, results)
}

// place places a call's arguments, with those on the stack in an area. The result is valid until the next call.
func (s *selector) place(call *ir.Inst, stack mir.Address) *assigner {
	s.outgoing = s.newAssigner(call.CallConv(), call.Flags&ir.Variadic != 0)
	s.PlaceArguments(call, &s.outgoing, stack)
	return &s.outgoing
}

// callTo makes the instruction that calls a value, without emitting it.
func (s *selector) callTo(callee ir.Value) mir.Inst {
	in := &s.F.Insts[callee]
	if !s.IsDirect(in) {
		return s.callThroughRegister(callee)
	}
	call := toGlobal(opCall, in.Global())
	if s.is32 && !s.IsAtFixedDistance(in) {
		call.MarkViaPLT()
	}
	return call
}

// toGlobal is a direct call or jump.
func toGlobal(op mir.Op, id ir.GlobalID) mir.Inst {
	in := mir.Inst{Op: op, Mode: mir.AtGlobal}
	in.SetGlobal(id)
	return in
}

func (s *selector) callThroughRegister(callee ir.Value) mir.Inst {
	return mir.Inst{Op: opCallIndirect, Use: [3]mir.Reg{1: s.Reg(callee)}}
}

func (s *selector) resultAssignerFor(call *ir.Inst) resultAssigner {
	return resultAssigner{conv: call.CallConv(), is32: s.is32, inReg: call.HasResultInReg()}
}

func (s *selector) ownResultAssigner() resultAssigner {
	g := s.F.Global()
	return resultAssigner{conv: g.CallConv, is32: s.is32, inReg: g.ResultAttr&ir.AttrInReg != 0}
}

// copyResults copies the results out of regs. It converts those of the x87 last, since that needs free registers.
func (s *selector) copyResults(results []ir.Value, regs []mir.Reg) {
	for i, v := range results {
		class := lower.ClassOf(s.F.TypeOf(v))
		if isX87(regs[i]) {
			class = mir.Extended
		}
		s.Regs[v] = s.CopyFrom(regs[i], class)
	}
	for i, v := range results {
		if isX87(regs[i]) {
			s.Regs[v] = s.fromX87(s.Regs[v], s.F.TypeOf(v))
		}
	}
}

// Return implements lower.Target.
func (s *selector) Return(values []ir.Value) {
	s.checkCanary()
	s.ClearLocations()
	assigner := s.ownResultAssigner()
	exit := mir.Inst{Op: opReturn}
	for _, v := range values {
		exit.Size |= vectorSize(s.F.TypeOf(v))
		r := assigner.next(s.F.TypeOf(v))
		if isX87(r) {
			s.PassIn(r, s.toX87(s.Reg(v), s.F.TypeOf(v)))
		} else {
			s.PassIn(r, s.ExtendForABI(v, s.F.Global().ResultAttr))
		}
	}
	if s.SRet != 0 && len(values) == 0 && !s.Preserved.Has(rax) {
		s.PassIn(rax, s.SRet)
	}
	uses := s.CopyToLocations()
	s.Preserved &^= uses
	constraint := s.EmitConstrained(exit, uses, 0, 0)
	constraint.Popped = s.entry.arguments.popped()
}
