package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// markRematerializable notes that the load just added reads constant memory. It can then be rematerialized,
// unless it needs a base register.
func (s *selector) markRematerializable() {
	in := &s.out.Insts[len(s.out.Insts)-1]
	in.Rematerializable = in.Use[1] == 0
}

func (s *selector) loadValue(in *ir.Inst) mir.Reg {
	r := s.load(in.Type, s.address(in.A), !in.Flags.IsPlain())
	if s.optimizes && in.Flags.Align() >= 16 && in.Type.IsVector() {
		s.out.Insts[len(s.out.Insts)-1].Op = opMovaps
	}
	return r
}

// load reads a value of a legal type. A load with side effects, which is volatile or atomic, is never dead.
func (s *selector) load(t ir.Type, from address, hasSideEffects bool) mir.Reg {
	if t == ir.F80 {
		// Ten bytes: the significand, and then the sign and exponent into lane 4.
		significand := s.load(ir.F64, from, hasSideEffects)
		in := from.plus(8).set(s.addDef(mir.Vector, opPinsrw, 0))
		in.Use[0] = significand
		in.SetImm(4)
		in.HasSideEffects = hasSideEffects
		return in.Def
	}
	in := from.set(s.addDef(classOf(t), opLoadups, 4))
	in.HasSideEffects = hasSideEffects
	switch t {
	case ir.I64:
		in.Op = opLoad
		in.Size = 8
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
	if in.Flags.Ordering() == ir.SeqCst {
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
		in := to.set(s.out.Add(opStore, sizeOf(t)))
		in.Use[0] = r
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

// copyMemory copies a fixed number of bytes between places that don't overlap.
func (s *selector) copyMemory(to, from address, size uint64) {
	const maxUnrolled = 256
	if size > maxUnrolled {
		destination, source := s.lea(to), s.lea(from)
		count := s.intConstant(int64(size))
		s.copyTo(rdi, destination)
		s.copyTo(rsi, source)
		s.copyTo(rcx, count)
		regs := mir.SetOf(rdi, rsi, rcx)
		s.emitConstrained(mir.Inst{Op: opRepMovsb}, regs, 0, regs)
		return
	}
	done := int32(0)
	for _, piece := range [...]ir.Type{ir.V2I64, s.word, ir.I32, ir.I16, ir.I8} {
		for step := int32(piece.Bytes()); done+step <= int32(size); done += step {
			r := s.load(piece, from.plus(done), false)
			s.storeReg(piece, r, to.plus(done))
		}
	}
}

// alloca allocates stack at run time.
func (s *selector) alloca(in *ir.Inst) mir.Reg {
	s.keepFramePointer()
	size := s.reg(in.A)
	top := s.copyFrom(rsp, mir.Integer)
	unaligned := s.alu(opSub, s.wordBytes, top, size)
	mask := s.intConstant(-max(int64(in.Align()), stackAlign))
	object := s.alu(opAnd, s.wordBytes, unaligned, mask)
	s.emitConstrained(mir.Inst{Op: opGrowStack, Use: [3]mir.Reg{object}}, 0, 0, s.scratch.Bit())
	return object
}
