package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// An address is a memory operand. With no more than four fields, Go keeps it in registers.
type address struct {
	mode mir.Mode
	disp int32
	ref  mir.Ref
	addressRegs
}

type addressRegs struct {
	base, index mir.Reg
	scale       uint8
}

func atIndexed(base, index mir.Reg, scale uint8) address {
	return address{mode: mir.AtRegister, addressRegs: addressRegs{base, index, scale}}
}

func atRegister(r mir.Reg) address   { return atIndexed(r, 0, 0) }
func atSlot(slot mir.SlotID) address { return address{mode: mir.AtSlot, ref: mir.Ref(slot)} }

func (a address) plus(offset int32) address {
	a.disp += offset
	return a
}

// into is an instruction with this operand.
func (a address) into(op mir.Op, size uint8) mir.Inst { return a.with(op, size, 0) }

// with is an instruction with this operand, and a register to read.
func (a address) with(op mir.Op, size uint8, source mir.Reg) mir.Inst {
	in := mir.Inst{Op: op, Size: size, Use: [3]mir.Reg{source}}
	return *a.set(&in)
}

// set makes this the operand of an instruction.
func (a address) set(in *mir.Inst) *mir.Inst {
	in.Mode = a.mode
	in.Scale = a.scale
	in.Use[1], in.Use[2] = a.base, a.index
	in.SetDisp(a.disp)
	in.SetRef(a.ref)
	return in
}

// address is the memory that v points to, with as much of its computation folded in as will fit.
func (s *selector) address(v ir.Value) address {
	if in := &s.f.Insts[v]; in.Op == ir.Offset && (in.B == 0 || s.isRecent(v)) && isSmallOffset(in) && in.Flags&ir.FeedsPhi == 0 {
		return s.offsetAddress(in)
	}
	return s.baseAddress(v)
}

// isMadeAtEachUse is true of a small offset from a base that is likely to be in a register anyway.
func (s *selector) isMadeAtEachUse(in *ir.Inst) bool {
	return s.optimizes && in.B == 0 && in.Flags&ir.FeedsPhi == 0 && isSmallOffset(in) && s.f.Insts[in.A].Op != ir.Offset
}

// isSmallOffset leaves room to add a slot's or a symbol's offset, and that of a part of the value.
func isSmallOffset(in *ir.Inst) bool {
	return in.Disp() > -maxSymbolOffset && in.Disp() < maxSymbolOffset
}

func (s *selector) baseAddress(v ir.Value) address {
	switch in := &s.f.Insts[v]; {
	case s.regs[v] != 0:
	case in.Op == ir.Slot:
		return atSlot(s.slotBase + mir.SlotID(in.SlotIndex()))
	case in.Op == ir.Address && s.isNear(in):
		return s.ofGlobal(mir.AtGlobal, in.Global(), int32(in.AddressOffset()))
	}
	return atRegister(s.reg(v))
}

func (s *selector) offsetAddress(in *ir.Inst) address {
	var a address
	switch base := &s.f.Insts[in.A]; {
	case !isSmallOffset(in) || in.B != 0 && base.Op == ir.Address && !s.is32:
		a = atRegister(s.reg(in.A))
	case base.Op == ir.Offset && base.B == 0 && isSmallOffset(base) && !s.optimizes && s.f.Insts[base.A].Op != ir.Address:
		a = s.baseAddress(base.A).plus(base.Disp())
	default:
		a = s.baseAddress(in.A)
	}
	if in.B != 0 {
		a.index, a.scale = s.reg(in.B), in.Scale()
	}
	return a.plus(in.Disp())
}

func (s *selector) lea(a address) mir.Reg {
	in := a.set(s.result(mir.Integer, opLea, s.wordBytes))
	in.Rematerializable = a.base|a.index == 0
	return in.Def
}

// markRematerializable says that the instruction just added, whose result is r, reads nothing that changes.
func (s *selector) markRematerializable(r mir.Reg) mir.Reg {
	in := &s.out.Insts[len(s.out.Insts)-1]
	in.Rematerializable = in.Use[1] == 0
	return r
}

func (s *selector) loadValue(in *ir.Inst) mir.Reg {
	r := s.load(in.Type, s.address(in.A), in.Flags&(ir.Volatile|ir.Atomic) != 0)
	if s.optimizes && in.Flags&ir.Aligned != 0 && in.Type.IsVector() {
		s.out.Insts[len(s.out.Insts)-1].Op = opMovaps
	}
	return r
}

// load reads a value of a type that has a register. An access that is volatile or atomic is kept.
func (s *selector) load(t ir.Type, from address, keep bool) mir.Reg {
	if t == ir.F80 {
		significand := s.load(ir.F64, from, keep)
		in := from.plus(8).set(s.result(mir.Vector, opPinsrw, 0))
		in.Use[0] = significand
		in.SetImm(4)
		in.HasSideEffects = keep
		return in.Def
	}
	in := from.set(s.result(classOf(t), opLoadups, 4))
	in.HasSideEffects = keep
	switch t {
	case ir.I64:
		in.Op, in.Size = opLoad, 8
	case ir.I32:
		in.Op = opLoad
	case ir.I16:
		in.Op = opMovzx16
	case ir.I8, ir.I1:
		in.Op = opMovzx8
	case ir.F32, ir.F16, ir.BF16:
		in.Op = opLoadss
	case ir.F64:
		in.Op = opLoadsd
	}
	return in.Def
}

func (s *selector) store(in *ir.Inst) {
	if in.Flags&ir.SeqCst != 0 {
		s.exchange(opXchg, s.f.TypeOf(in.A), s.reg(in.A), s.address(in.B))
	} else {
		s.storeValue(in.A, s.address(in.B))
	}
}

func (s *selector) storeValue(v ir.Value, to address) {
	t := s.f.TypeOf(v)
	if imm, ok := s.immediate(v); ok {
		s.storeImmediate(sizeOf(t), imm, to)
	} else {
		s.storeReg(t, s.reg(v), to)
	}
}

func (s *selector) storeImmediate(size uint8, imm int32, to address) {
	in := to.set(s.out.Add(opStoreImm, size))
	in.SetImm(imm)
	in.HasSideEffects = true
}

func (s *selector) storeReg(t ir.Type, r mir.Reg, to address) {
	op := opStoreups
	switch t {
	case ir.I1, ir.I8, ir.I16, ir.I32, ir.I64:
		to.set(s.out.Add(opStore, sizeOf(t))).Use[0] = r
		return
	case ir.F32, ir.F16, ir.BF16:
		op = opStoress
	case ir.F64:
		op = opStoresd
	case ir.F80:
		s.storeReg(ir.I16, s.extractWord(r, 4), to.plus(8))
		op = opStoresd
	}
	s.emit(to.with(op, 0, r))
}

func (s *selector) exchange(op mir.Op, t ir.Type, r mir.Reg, at address) mir.Reg {
	return s.define(mir.Integer, at.with(op, sizeOf(t), r))
}

func (s *selector) atomicRMW(in *ir.Inst) mir.Reg {
	op, operand := opXadd, s.reg(in.B)
	switch in.RMW() {
	case ir.RMWExchange:
		op = opXchg
	case ir.RMWSub:
		operand = s.apply(opNeg, workSize(in.Type), operand, 0)
	}
	return s.exchange(op, in.Type, operand, s.address(in.A))
}

func (s *selector) compareSwap(in *ir.Inst) mir.Reg {
	at, expected, replacement := s.address(in.A), s.reg(in.B), s.reg(in.C)
	s.copyTo(rax, expected)
	s.constrained(at.with(opCmpxchg, sizeOf(in.Type), replacement), rax.Bit(), rax.Bit(), 0)
	return s.copyFrom(rax, mir.Integer)
}

func (s *selector) compareSwapPair(args []ir.Value) {
	at, physical := s.address(args[0]), [...]mir.Reg{rax, rdx, rbx, rcx}
	var words [len(physical)]mir.Reg
	for i := range words {
		words[i] = s.reg(args[1+i])
	}
	for i, r := range physical {
		s.copyTo(r, words[i])
	}
	s.constrained(at.into(opCmpxchgPair, s.wordBytes), mir.SetOf(physical[:]...), mir.SetOf(rax, rdx), 0)
	s.regs[s.rest[0]], s.regs[s.rest[1]] = s.copyFrom(rax, mir.Integer), s.copyFrom(rdx, mir.Integer)
}

// copyMemory copies a fixed number of bytes between places that don't overlap.
func (s *selector) copyMemory(to, from address, size uint64) {
	const maxUnrolled = 256
	if size > maxUnrolled {
		destination, source, count := s.lea(to), s.lea(from), s.integer(int64(size))
		s.copyTo(rdi, destination)
		s.copyTo(rsi, source)
		s.copyTo(rcx, count)
		s.constrained(mir.Inst{Op: opRepMovs}, mir.SetOf(rdi, rsi, rcx), 0, mir.SetOf(rdi, rsi, rcx))
		return
	}
	done := int32(0)
	for _, piece := range [...]ir.Type{ir.V2I64, s.word, ir.I32, ir.I16, ir.I8} {
		for step := int32(piece.Bytes()); done+step <= int32(size); done += step {
			s.storeReg(piece, s.load(piece, from.plus(done), false), to.plus(done))
		}
	}
}

func (s *selector) alloca(in *ir.Inst) mir.Reg {
	s.keepFramePointer()
	size := s.reg(in.A)
	object := s.apply(opSub, s.wordBytes, s.copyFrom(rsp, mir.Integer), size)
	object = s.apply(opAnd, s.wordBytes, object, s.integer(-max(int64(in.Align()), stackAlign)))
	s.constrained(mir.Inst{Op: opGrowStack, Use: [3]mir.Reg{object}}, 0, 0, s.scratch.Bit())
	return object
}
