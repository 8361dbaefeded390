package x86

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Calls and returns need their values in fixed registers. But computing one argument may clobber the
// register of another: the address of a thread-local variable is itself a call. So all arguments are
// computed first, into virtual registers or the outgoing area, and the copies to and from physical
// registers stand right around the call:
//
//	v1 = ...; store v2, outgoing+0; v3 = ...
//	rdi = copy v1; rsi = copy v3
//	call f          uses rdi and rsi, defines rax, clobbers the caller-saved registers
//	v4 = copy rax

// extendForABI returns the register of an argument or result, extended as its attributes ask.
func (s *selector) extendForABI(v ir.Value, attr ir.Attr) mir.Reg {
	if attr&(ir.AttrZExt|ir.AttrSExt) != 0 && classOf(s.f.TypeOf(v)) == mir.Integer {
		return s.extended(v, attr&ir.AttrSExt != 0, 4)
	}
	return s.reg(v)
}

func (s *selector) call(v ir.Value, in *ir.Inst) {
	switch {
	case s.f.Insts[in.A].Op == ir.Asm:
		s.inlineAsm(v, in)
	case s.optimizes && s.isSquareRoot(in):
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
		s.out.ReturnsTwice = true
	}
	placed := s.placeArguments(in, address{mode: mir.AtOutgoing})
	s.outgoingBytes = max(s.outgoingBytes, placed.stackBytes)
	s.outgoingAlign = max(s.outgoingAlign, placed.stackAlign)
	call := s.callTo(in.A)
	uses := s.copyToLocations()
	if in.Flags&ir.Variadic != 0 && !s.is32 {
		// A variadic callee takes the number of SSE arguments in al.
		count := s.out.Add(opMovImm, 4)
		count.Def = rax
		count.SetImm(int32(placed.sse))
		uses |= rax.Bit()
	}
	if call.ViaPLT() {
		s.copyTo(rbx, s.got)
		uses |= rbx.Bit()
	} else if s.optimizes && placed.stackBytes == 0 && s.tailJumpRegs(uses) != 0 && s.isSiblingCall(v, in) {
		s.tailJump(call, uses)
		return
	}

	var single [1]ir.Value
	results := s.resultsOf(v, &single)
	var defs mir.RegSet
	assigner := s.resultAssignerFor(in)
	s.operands = s.operands[:0]
	for _, result := range results {
		r := assigner.next(s.f.TypeOf(result))
		s.operands = append(s.operands, r)
		defs |= r.Bit()
	}
	constraint := s.emitConstrained(call, uses, defs&^onX87.Bit(), s.callerSaved)
	constraint.Popped = placed.popped()
	if in.Flags&ir.Unwinds != 0 {
		s.callSite()
	}
	s.copyResults(results, s.operands)
	for _, result := range results {
		isExtended := result == v && in.Flags&ir.ResultZExt != 0
		s.regs[result] = s.normalizeBool(s.regs[result], s.f.TypeOf(result), isExtended)
	}
}

// callTo makes the instruction that calls a value, without emitting it.
func (s *selector) callTo(callee ir.Value) mir.Inst {
	in := &s.f.Insts[callee]
	if !s.isDirect(in) {
		return s.callThroughRegister(callee)
	}
	call := toGlobal(opCall, in.Global())
	if s.is32 && !s.isAtFixedDistance(in) {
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
	return mir.Inst{Op: opCallIndirect, Use: [3]mir.Reg{1: s.reg(callee)}}
}

func (s *selector) resultAssignerFor(call *ir.Inst) resultAssigner {
	return resultAssigner{conv: call.CallConv(), is32: s.is32, inReg: call.HasResultInReg()}
}

func (s *selector) ownResultAssigner() resultAssigner {
	g := s.f.Global()
	return resultAssigner{conv: g.CallConv, is32: s.is32, inReg: g.ResultAttr&ir.AttrInReg != 0}
}

// resultsOf is the values that a call defines: itself if it has a type, and otherwise the Results that follow it.
func (s *selector) resultsOf(call ir.Value, single *[1]ir.Value) []ir.Value {
	if s.f.TypeOf(call) != ir.Void {
		single[0] = call
		return single[:]
	}
	n := 0
	for s.f.Insts[s.rest[n]].Op == ir.Result {
		n++
	}
	return s.rest[:n]
}

// copyResults copies the results out of regs. Those on the x87 stack come last, since popping needs free registers.
func (s *selector) copyResults(results []ir.Value, regs []mir.Reg) {
	for i, v := range results {
		if regs[i] != onX87 {
			s.regs[v] = s.copyFrom(regs[i], classOf(s.f.TypeOf(v)))
		}
	}
	for i, v := range results {
		if regs[i] == onX87 {
			s.regs[v] = s.popX87(s.f.TypeOf(v))
		}
	}
}

// placeArguments stores a call's stack arguments in an area, and queues the rest for copyToLocations.
func (s *selector) placeArguments(in *ir.Inst, stack address) assigner {
	f := s.f
	a := s.newAssigner(in.CallConv(), in.Flags&ir.Variadic != 0)
	s.clearLocations()
	attrs := f.Extras(in)
	for i, v := range f.List(in) {
		t, attr := f.TypeOf(v), attrs[i]
		at := a.next(t, attr)
		if at.reg != 0 {
			s.passIn(at.reg, s.extendForABI(v, attr))
			continue
		}
		to := stack.plus(at.offset)
		switch byVal := f.Module.ByValOf(attr); {
		case byVal != nil:
			s.copyMemory(to, s.address(v), byVal.Size)
		case classOf(t) == mir.Integer && t != s.word:
			s.storeReg(s.word, s.extendForABI(v, attr), to)
		default:
			s.storeValue(v, to)
		}
	}
	return a
}

// clearLocations empties the queue of copies to physical registers.
func (s *selector) clearLocations() {
	s.locations = s.locations[:0]
	s.operands = s.operands[:0]
}

// passIn queues a copy to a physical register.
func (s *selector) passIn(physical, from mir.Reg) {
	s.locations = append(s.locations, location{reg: physical})
	s.operands = append(s.operands, from)
}

// copyToLocations emits the queued copies, and returns the registers that they fill.
func (s *selector) copyToLocations() (filled mir.RegSet) {
	for i, at := range s.locations {
		s.copyTo(at.reg, s.operands[i])
		filled |= at.reg.Bit()
	}
	return filled
}

func (s *selector) returnValues(values []ir.Value) {
	s.checkCanary()
	s.clearLocations()
	assigner := s.ownResultAssigner()
	var x87Buffer [x87Results]ir.Value
	x87 := x87Buffer[:0]
	for _, v := range values {
		r := assigner.next(s.f.TypeOf(v))
		if r == onX87 {
			x87 = append(x87, v)
		} else {
			s.passIn(r, s.extendForABI(v, s.f.Global().ResultAttr))
		}
	}
	for _, v := range slices.Backward(x87) {
		s.pushX87(s.reg(v), s.f.TypeOf(v))
	}
	if s.entry.sret != 0 && len(values) == 0 && !s.preserved.Has(rax) {
		s.passIn(rax, s.entry.sret)
	}
	uses := s.copyToLocations()
	s.preserved &^= uses
	constraint := s.emitConstrained(mir.Inst{Op: opReturn}, uses, 0, 0)
	constraint.Popped = s.entry.arguments.popped()
}
