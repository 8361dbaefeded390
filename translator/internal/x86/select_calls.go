package x86

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// passed gives the register of an argument or result, extended as its attributes ask.
func (s *selector) passed(v ir.Value, attr ir.Attr) mir.Reg {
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
	s.preservedBy(in.CallConv())
	if in.Flags&ir.MustTail != 0 {
		s.tailCall(in)
		return
	}
	s.out.ReturnsTwice = s.out.ReturnsTwice || in.Flags&ir.ReturnsTwice != 0
	a := s.placeArguments(in, address{mode: mir.AtOutgoing})
	call := s.callTo(in.A)
	s.outgoingBytes, s.outgoingAlign = max(s.outgoingBytes, a.stackBytes), max(s.outgoingAlign, a.stackAlign)
	uses := s.fillRegisters()
	if in.Flags&ir.Variadic != 0 && !s.is32 {
		count := s.out.Add(opMovImm, 4)
		count.Def = rax
		count.SetImm(int32(a.sse))
		uses |= rax.Bit()
	}
	if call.ViaPLT() {
		s.copyTo(rbx, s.table)
		uses |= rbx.Bit()
	} else if s.optimizes && a.stackBytes == 0 && s.forTailJump(uses) != 0 && s.isSiblingCall(v, in) {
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
		s.operands, defs = append(s.operands, r), defs|r.Bit()
	}
	s.constrained(call, uses, defs&^onX87.Bit(), s.callerSaved).Popped = a.popped()
	if in.Flags&ir.Unwinds != 0 {
		s.callSite()
	}
	s.takeResults(results, s.operands)
	for _, result := range results {
		s.regs[result] = s.received(s.regs[result], s.f.TypeOf(result), result == v && in.Flags&ir.ResultZExt != 0)
	}
}

func (s *selector) callTo(callee ir.Value) mir.Inst {
	in := &s.f.Insts[callee]
	if !s.isDirect(in) {
		return s.callThroughRegister(callee)
	}
	call := toGlobal(opCall, in.Global())
	if s.is32 && !s.isNear(in) {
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
	return mir.Inst{Op: opCallTo, Use: [3]mir.Reg{1: s.reg(callee)}}
}

func (s *selector) resultAssignerFor(call *ir.Inst) resultAssigner {
	return resultAssigner{conv: call.CallConv(), is32: s.is32, inReg: call.HasResultInReg()}
}

func (s *selector) ownResultAssigner() resultAssigner {
	g := s.f.Global()
	return resultAssigner{conv: g.CallConv, is32: s.is32, inReg: g.ResultAttr&ir.AttrInReg != 0}
}

// resultsOf is the call itself if it has a type, and otherwise the Results that follow it.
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

// takeResults copies from the registers first, so that popping the x87 stack finds some free.
func (s *selector) takeResults(results []ir.Value, regs []mir.Reg) {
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

// placeArguments stores those that go on the stack. For the rest it leaves s.locations, and their
// values in s.operands.
func (s *selector) placeArguments(in *ir.Inst, stack address) assigner {
	f, a := s.f, s.newAssigner(in.CallConv(), in.Flags&ir.Variadic != 0)
	s.locations, s.operands = s.locations[:0], s.operands[:0]
	for i, v := range f.List(in) {
		t, attr := f.TypeOf(v), f.Extras(in)[i]
		switch at, byVal := a.next(t, attr), f.Module.ByValOf(attr); {
		case at.reg != 0:
			s.locations, s.operands = append(s.locations, at), append(s.operands, s.passed(v, attr))
		case byVal != nil:
			s.copyMemory(stack.plus(at.offset), s.address(v), byVal.Size)
		case classOf(t) == mir.Integer && t != s.word:
			s.storeReg(s.word, s.passed(v, attr), stack.plus(at.offset))
		default:
			s.storeValue(v, stack.plus(at.offset))
		}
	}
	return a
}

func (s *selector) fillRegisters() (filled mir.RegSet) {
	for i, at := range s.locations {
		s.copyTo(at.reg, s.operands[i])
		filled |= at.reg.Bit()
	}
	return filled
}

// isSiblingCall reports whether all that follows a call is the return of its result.
func (s *selector) isSiblingCall(v ir.Value, call *ir.Inst) bool {
	f, g := s.f, s.f.Global()
	if call.Flags&(ir.Tail|ir.ReturnsTwice) != ir.Tail || len(s.rest) != 1 || g.FuncAttrs&ir.NoTailCalls != 0 || s.out.ReturnsTwice ||
		s.entry.hasCanary || s.entry.resultAddress != 0 || s.preserved != s.calleeSaved || s.entry.arguments.popped() != 0 {
		return false
	}
	end := &f.Insts[s.rest[0]]
	if end.Op == ir.Jump {
		code := f.BlockCode(end.Target())
		if phi := &f.Insts[code[0]]; len(code) == 2 && phi.Op == ir.Phi {
			s.findEdgeInputs()
			if s.edges.inputs[s.inputsTo(end.Target())].value == v {
				v = code[0]
			}
			code = code[1:]
		}
		end = &f.Insts[code[0]]
	}
	if end.Op != ir.Return || end.ListLen() > 1 {
		return false
	}
	theirs, ours := s.resultAssignerFor(call), s.ownResultAssigner()
	if end.ListLen() == 0 {
		return call.Type == ir.Void || theirs.next(call.Type) != onX87
	}
	isExtended := g.ResultAttr&ir.AttrSExt == 0 && (g.ResultAttr&ir.AttrZExt == 0 || call.Flags&ir.ResultZExt != 0)
	return f.List(end)[0] == v && isExtended && theirs.next(call.Type) == ours.next(call.Type)
}

// forTailJump is the registers that can hold a callee's address while the frame is taken down.
func (s *selector) forTailJump(arguments mir.RegSet) mir.RegSet {
	return s.callerSaved & s.general &^ arguments
}

// tailJump goes to the callee, once its arguments are in their registers.
func (s *selector) tailJump(call mir.Inst, uses mir.RegSet) {
	jump := mir.Inst{Op: opTailJump, Mode: call.Mode}
	jump.SetGlobal(call.Global())
	if free := s.forTailJump(uses); call.Op == opCallTo {
		if free == 0 {
			ir.FailUnsupported("an indirect musttail call whose arguments leave no register free")
		}
		s.copyTo(free.First(), call.Use[1])
		jump.SetCalleeReg(free.First())
		uses |= free.First().Bit()
	}
	s.constrained(jump, uses, 0, 0)
	s.rest = nil
}

// tailCall reuses the frame's own arguments, which are of the same types. The new ones are put
// together elsewhere first, since one may be a copy of an old one.
func (s *selector) tailCall(in *ir.Inst) {
	if s.preserved != s.calleeSaved {
		ir.FailUnsupported("musttail in a convention that preserves the argument registers")
	}
	call, size := s.callTo(in.A), s.entry.arguments.stackBytes
	if call.ViaPLT() {
		call = s.callThroughRegister(in.A) // ebx will be the caller's again
	}
	staging := atSlot(s.out.NewSlot(uint32(size), 16))
	if a := s.placeArguments(in, staging); a.stackBytes != size {
		ir.FailMalformed("a musttail call's arguments differ from its function's")
	}
	s.copyMemory(address{mode: mir.AtIncoming}, staging, size)
	s.checkCanary()
	// A variadic thunk passes on whatever else it was given.
	for r := range s.unnamedRegs().All {
		s.locations, s.operands = append(s.locations, location{reg: r}), append(s.operands, s.entry.unnamed[r])
	}
	if s.f.Insts[s.rest[len(s.rest)-1]].Op != ir.Return {
		ir.FailMalformed("a musttail call is not followed by a return")
	}
	s.tailJump(call, s.fillRegisters())
}

func (s *selector) returnValues(values []ir.Value) {
	s.checkCanary()
	s.locations, s.operands = s.locations[:0], s.operands[:0]
	assigner := s.ownResultAssigner()
	var x87Buffer [2]ir.Value
	x87 := x87Buffer[:0]
	for _, v := range values {
		if r := assigner.next(s.f.TypeOf(v)); r == onX87 {
			x87 = append(x87, v)
		} else {
			s.locations, s.operands = append(s.locations, location{reg: r}), append(s.operands, s.passed(v, s.f.Global().ResultAttr))
		}
	}
	for _, v := range slices.Backward(x87) {
		s.pushX87(s.reg(v), s.f.TypeOf(v))
	}
	if s.entry.resultAddress != 0 && len(values) == 0 && !s.preserved.Has(rax) {
		s.locations, s.operands = append(s.locations, location{reg: rax}), append(s.operands, s.entry.resultAddress)
	}
	uses := s.fillRegisters()
	s.preserved &^= uses
	s.constrained(mir.Inst{Op: opReturn}, uses, 0, 0).Popped = s.entry.arguments.popped()
}
