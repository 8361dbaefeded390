package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) loadValue(in *ir.Inst) mir.Reg {
	r := s.Load(in.Type, s.Address(in.A), !in.Flags.IsPlain())
	mayBeAtomic := in.Type == ir.V2I64 && !in.Flags.IsPlain() // only an aligned move is
	if in.Flags.Align() >= 16 && (mayBeAtomic || s.Optimizes && in.Type.IsVector() && !s.features.Has(cpu.AVX)) {
		s.Out.Insts[len(s.Out.Insts)-1].Op = opMovaps
	}
	return r
}

// Load implements lower.Memory.
func (s *selector) Load(t ir.Type, from mir.Address, hasSideEffects bool) mir.Reg {
	if t == ir.F80 {
		return s.loadX87(t, from, hasSideEffects)
	}
	in := from.Set(s.AddDef(lower.ClassOf(t), opLoadups, 4))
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
	default:
		in.Size = vectorSize(t)
	}
	return in.Def
}

func (s *selector) store(in *ir.Inst) {
	if in.Flags.Ordering() == ir.SeqCst {
		s.exchange(opXchg, s.F.TypeOf(in.A), s.Reg(in.A), s.Address(in.B))
	} else {
		s.StoreValue(in.A, s.Address(in.B))
	}
}

// StoreValue implements lower.Memory.
func (s *selector) StoreValue(v ir.Value, to mir.Address) {
	t := s.F.TypeOf(v)
	if imm, ok := s.Immediate(v); ok {
		s.storeImmediate(lower.SizeOf(t), imm, to)
	} else {
		s.StoreReg(t, s.Reg(v), to)
	}
}

func (s *selector) storeImmediate(size uint8, imm int32, to mir.Address) {
	in := to.Set(s.Out.Add(opStoreImm, size))
	in.SetImm(imm)
	in.HasSideEffects = true
}

// StoreReg implements lower.Memory.
func (s *selector) StoreReg(t ir.Type, r mir.Reg, to mir.Address) {
	op := opStoreups
	switch t {
	case ir.I1, ir.I8, ir.I16, ir.I32, ir.I64:
		in := to.Set(s.Out.Add(opStore, lower.SizeOf(t)))
		in.Use[0] = r
		return
	case ir.F32, ir.F16, ir.BF16:
		op = opStoress
	case ir.F64:
		op = opStoresd
	case ir.F80:
		s.storeX87(opFstpt, r, to)
		return
	}
	s.Emit(to.With(op, vectorSize(t), r))
}

// gatherLanes has the operands of the intrinsic for its instruction.
func (s *selector) gatherLanes(t ir.Type, args []ir.Value) mir.Reg {
	indices := s.F.TypeOf(args[2])
	gather := intrinsic{op: opVpgatherdd + mir.Op(indices.Bits()/64+t.Bits()/64*2)}
	return s.gather(&intrinsicCall{&gather, args, lower.ClassOf(t), vectorSize(t) | vectorSize(indices)})
}

// accessLanes is a masked load or store of lanes of 4 or 8 bytes. A store has its value as a third operand.
func (s *selector) accessLanes(args []ir.Value) mir.Reg {
	t := s.F.TypeOf(args[1])
	load, store := opMaskLoadPs, opMaskStorePs
	if t.Bits() == 64 {
		load, store = opMaskLoadPd, opMaskStorePd
	}
	mask := s.signsOf(args[1])
	if len(args) == 2 {
		return s.EmitDef(lower.ClassOf(t), s.Address(args[0]).With(load, vectorSize(t), mask))
	}
	value := s.Reg(args[2])
	// The mask takes the place of an index.
	in := mir.Based(s.Reg(args[0])).With(store, vectorSize(t), value)
	in.Use[2] = mask
	s.Emit(in)
	return 0
}

// CopyMemory implements lower.Memory.
func (s *selector) CopyMemory(to, from mir.Address, size uint64) {
	const maxUnrolled = 256
	if size > maxUnrolled {
		destination, source := s.AddressOf(to), s.AddressOf(from)
		count := s.intConstant(int64(size))
		s.CopyTo(rdi, destination)
		s.CopyTo(rsi, source)
		s.CopyTo(rcx, count)
		regs := mir.SetOf(rdi, rsi, rcx)
		s.EmitConstrained(mir.Inst{Op: opRepMovsb}, regs, 0, regs)
		return
	}
	s.CopyPieces(to, from, int32(size), s.copyPieces)
}

// alloca allocates stack at run time.
func (s *selector) alloca(in *ir.Inst) mir.Reg {
	s.KeepFramePointer()
	size := s.Reg(in.A)
	top := s.CopyFrom(rsp, mir.Integer)
	unaligned := s.alu(opSub, s.wordBytes, top, size)
	mask := s.intConstant(-max(int64(in.Align()), frame.StackAlign))
	object := s.alu(opAnd, s.wordBytes, unaligned, mask)
	s.EmitConstrained(mir.Inst{Op: opGrowStack, Use: [3]mir.Reg{object}}, 0, 0, s.scratch.Bit())
	return object
}
