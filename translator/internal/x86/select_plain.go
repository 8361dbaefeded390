package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// Most instructions are loads, stores, offsets, comparisons and calls on integers that have registers already. The
// general way takes several calls for each, and passes an address through them in seven registers. The methods here
// give the same code for those cases in one or two. Any other they leave to the general way.

// A plainMove is how to load and store an integer.
type plainMove struct {
	load           mir.Op
	loadSize, size uint8
}

// plainMoveOf has no operation for another type.
func plainMoveOf(t ir.Type) plainMove {
	const step = ir.I16 - ir.I8
	if index := (t - ir.I8) / step; t%step == ir.I8%step && index < ir.Type(len(plainMoves)) {
		return plainMoves[index]
	}
	return plainMove{}
}

// plainMoves is indexed by one less than the number of bytes.
var plainMoves = [...]plainMove{0: {opMovzx8, 4, 1}, 1: {opMovzx16, 4, 2}, 3: {opLoad, 4, 4}, 7: {opLoad, 8, 8}}

func (s *selector) plainLoad(in *ir.Inst) mir.Reg {
	move := plainMoveOf(in.Type)
	if move.load == 0 || !in.Flags.IsPlain() {
		return s.loadValue(in)
	}
	out := s.addAccess(move.load, move.loadSize, in.A, false)
	if out == nil {
		return s.loadValue(in)
	}
	out.Def = s.Out.NewReg(mir.Integer)
	return out.Def
}

func (s *selector) plainStore(in *ir.Inst) {
	stored := &s.F.Insts[in.A]
	move, r := plainMoveOf(stored.Type), s.Regs[in.A]
	imm := stored.Signed()
	isImmediate := stored.Op == ir.Const && imm == int64(int32(imm))
	var out *mir.Inst
	if move.load != 0 && (r != 0 || isImmediate) && in.Flags.IsPlain() {
		out = s.addAccess(opStore, move.size, in.B, false)
	}
	switch {
	case out == nil:
		s.store(in)
	case isImmediate:
		out.Op, out.HasSideEffects = opStoreImm, true
		out.SetImm(int32(imm))
	default:
		out.Use[0] = r
	}
}

func (s *selector) plainOffset(v ir.Value, in *ir.Inst) mir.Reg {
	out := s.addAccess(opLea, s.wordBytes, v, true)
	if out == nil {
		return s.AddressOf(s.offsetAddress(in))
	}
	out.Rematerializable = out.Use[1]|out.Use[2] == 0
	out.Def = s.Out.NewReg(mir.Integer)
	return out.Def
}

// addAccess adds an instruction on the memory that v points to, as Address has it, or for the Offset v itself as
// offsetAddress has it. It returns nil if a part of the address has to be materialized. It makes no call.
func (s *selector) addAccess(op mir.Op, size uint8, v ir.Value, isItself bool) *mir.Inst {
	insts, regs := s.F.Insts, s.Regs
	out := s.Out.Spare()
	if out == nil {
		return nil
	}
	if in := &insts[v]; in.Op == ir.Offset {
		isFolded := isItself || in.Flags&ir.FeedsPhi == 0 && (in.B == 0 || s.IsInEBB(v))
		index := regs[in.B]
		if !isFolded || !lower.IsSmallOffset(in) || index == 0 && in.B != 0 {
			return nil
		}
		if index != 0 {
			out.Use[2], out.Scale = index, in.Scale()
		}
		disp := in.Disp()
		v = in.A
		if base := &insts[v]; isSmallConstantOffset(base) && !s.Optimizes && insts[base.A].Op != ir.Address {
			disp += base.Disp()
			v = base.A
		}
		out.SetDisp(disp)
	}
	switch base := regs[v]; {
	case base != 0:
		out.Mode, out.Use[1] = mir.AtRegister, base
	case insts[v].Op == ir.Slot:
		out.Mode = mir.AtSlot
		out.SetSlot(s.SlotAddress(&insts[v]).Slot())
	default:
		return nil
	}
	out.Op, out.Size = op, size
	s.Out.AddSpare()
	return out
}

// plainComparison takes an ICmp of a register with another, or with an immediate.
func (s *selector) plainComparison(in *ir.Inst) mir.Reg {
	first, second := &s.F.Insts[in.A], &s.F.Insts[in.B]
	a, b := s.Regs[in.A], s.Regs[in.B]
	size := plainMoveOf(first.Type).size
	imm := second.Signed()
	isImmediate := second.Op == ir.Const && imm == int64(int32(imm))
	if size == 0 || a == 0 || b == 0 && !isImmediate || first.Op == ir.SignBits || first.Op == ir.Intrinsic {
		return s.comparison(in)
	}
	switch out := s.Out.Add(opCmp, size); {
	case b != 0:
		out.Use[0], out.Use[1] = a, b
	case imm == 0:
		out.Op = opTest
		out.Use[0], out.Use[1] = a, a
	default:
		out.Op, out.Use[1] = opCmpImm, a
		out.SetImm(int32(imm))
	}
	set := s.AddDef(mir.Integer, opSet, 0)
	set.SetCond(conditions[in.Pred()])
	return set.Def
}

// simpleCall selects a direct call on x86-64 whose arguments are integers in registers, and that has no result but
// perhaps an integer. It reports whether this is one.
func (s *selector) simpleCall(v ir.Value, in *ir.Inst) bool {
	const unusual = ir.Variadic | ir.MustTail | ir.ReturnsTwice
	f := s.F
	hasNoResult := in.Type == ir.Void && f.Insts[s.Rest[0]].Op != ir.Result
	hasSimpleResult := hasNoResult || in.Type == ir.I32 || in.Type == ir.I64
	mayBeSibling := s.Optimizes && len(s.Rest) == 1
	hasUsualConvention := !s.is32 && (in.CallConv() == ir.CConv || in.CallConv() == ir.FastConv)
	callee, args := &f.Insts[in.A], f.List(in)
	if !hasSimpleResult || mayBeSibling || !hasUsualConvention || in.Flags&unusual != 0 ||
		len(args) > len(argumentRegs) || !s.IsDirect(callee) {
		return false
	}
	for i, attr := range f.Extras(in) {
		if attr != 0 || plainMoveOf(f.TypeOf(args[i])).size == 0 {
			return false
		}
	}
	var sources [len(argumentRegs)]mir.Reg
	for i, arg := range args {
		sources[i] = s.Reg(arg)
	}
	var uses, defs mir.RegSet
	for i, source := range sources[:len(args)] {
		s.CopyTo(argumentRegs[i], source)
		uses |= argumentRegs[i].Bit()
	}
	if in.Type != ir.Void {
		defs = rax.Bit()
	}
	call := s.AddConstrained(opCall, uses, defs, s.callerSaved|allX87)
	call.Mode = mir.AtGlobal
	call.SetGlobal(callee.Global())
	if in.Flags&ir.Unwinds != 0 {
		s.CallSite()
	}
	if defs != 0 {
		s.Regs[v] = s.CopyFrom(rax, mir.Integer)
	}
	return true
}
