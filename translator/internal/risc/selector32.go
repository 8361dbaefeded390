package risc

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// This file has what machines with words of 32 bits share, beside the passing of words.

// Legal32 allows the operations on scalars that any such machine has.
func Legal32(t *legalize.Target) {
	set := legalize.Types
	var (
		void    = set(ir.Void)
		boolean = set(ir.I1)
		word    = set(ir.I32)
		ints    = set(ir.I8, ir.I16) | word
		floats  = set(ir.F32, ir.F64)
		all     = ints | floats | boolean
	)
	t.Registers |= all
	t.MovesWords = true

	// Arithmetic.
	t.AllowEach(ints, ir.Add, ir.Sub, ir.Mul, ir.Shl, ir.LShr, ir.AShr)
	t.AllowEach(ints|boolean, ir.And, ir.Or, ir.Xor)
	t.AllowEach(word, ir.UMulHigh, ir.SMulHigh, ir.RotateLeft, ir.RotateRight)
	t.AllowEach(word, ir.LeadingZeros, ir.TrailingZeros, ir.ByteSwap)
	t.Allow(boolean, ints|boolean, ir.ICmp)
	t.Allow(all, boolean, ir.Select)
	t.Allow(word, word, ir.Offset)
	t.AllowEach(floats, ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FNeg, ir.FAbs, ir.Sqrt)
	t.Allow(boolean, floats, ir.FCmp)

	// Conversions.
	t.Allow(ints|boolean, ints|boolean, ir.Trunc, ir.ZExt, ir.SExt)
	t.Allow(floats, floats, ir.FPTrunc, ir.FPExt)
	t.Allow(floats, word, ir.SIToFP)
	t.Allow(word, floats, ir.FPToSI)
	t.AllowEach(all, ir.Bitcast)
	t.Allow(set(ir.I32, ir.F32), set(ir.I32, ir.F32), ir.Bitcast)

	// Memory and control.
	t.Allow(ints|floats, word, ir.Load)
	t.Allow(void, ints|floats, ir.Store)
	t.Allow(word|floats, word, ir.VAArg)
	t.Allow(void, ints|boolean, ir.Switch)
}

// stackAlign32 is the alignment of the stack at a call.
const stackAlign32 = 8

// SplitAlign32 is legalize.Passing.SplitAlign. Only an f128 gets more than the stack has.
func SplitAlign32(m *ir.Module, t ir.Type) uint64 {
	if t.IsVector() {
		return min(m.AlignOf(t), stackAlign32)
	}
	return m.AlignOf(t)
}

// Stack32 is the part of an Assigner that places arguments on the stack.
type Stack32 struct{ Used uint64 }

// OnStack is the location of the next argument there.
func (s *Stack32) OnStack(size, align uint64) lower.Location {
	offset := ir.AlignUp(s.Used, align)
	s.Used = offset + size
	frame.CheckSize(s.Used)
	return lower.Location{Offset: int32(offset)}
}

// StackBytes implements lower.Assigner.
func (s *Stack32) StackBytes() uint64 { return s.Used }

// StackAlign implements Assigner. No argument gets more than the stack has.
func (*Stack32) StackAlign() uint64 { return stackAlign32 }

// An Assigner32 is what a Selector32 needs of its Assigner.
type Assigner32 interface {
	// Unnamed is the location of the words after the arguments so far.
	Unnamed() lower.Location
}

// A Selector32 implements more of Target. Its va_list is a pointer to the next argument.
type Selector32 struct{ Selector }

func (s *Selector32) unnamed() lower.Location { return s.Params.(Assigner32).Unnamed() }

// UnnamedRegs implements Convention.
func (s *Selector32) UnnamedRegs() mir.RegSet {
	at := s.unnamed()
	return (1<<at.Words - 1) << at.Reg
}

// SaveUnnamedRegs implements Convention. In their home, they join the arguments on the stack.
func (s *Selector32) SaveUnnamedRegs() { s.storeInHome(s.unnamed()) }

// VAStart implements Convention.
func (s *Selector32) VAStart(list mir.Address) {
	s.StoreReg(ir.I32, s.AddressOf(mir.Address{Mode: mir.AtIncoming, Disp: s.unnamed().Offset}), list)
}

// VAArg implements Operations.
func (s *Selector32) VAArg(in *ir.Inst) mir.Reg {
	list, size := mir.Based(s.Reg(in.A)), int32(in.Type.Bytes())
	next := s.Load(s.Word, list, false)
	if size > wordBytes32 {
		next = s.target.And(wordBytes32, s.target.AddConstant(wordBytes32, next, int64(size-1)), -size)
	}
	s.StoreReg(s.Word, s.target.AddConstant(wordBytes32, next, int64(size)), list)
	return s.Load(in.Type, mir.Based(next), false)
}

// Intrinsic implements Operations, for those that need no instruction of the machine's own.
func (s *Selector32) Intrinsic(_ ir.Value, in *ir.Inst) mir.Reg {
	switch in.IntrinsicID() {
	case ir.ReturnAddress:
		return s.SavedReturnAddress(s.F.List(in)[0])
	case ir.CycleCounter:
		// No program can read one of 64 bits, so as with llc it is zero.
		s.Regs[s.Rest()[0]], s.Regs[s.Rest()[1]] = s.IntConstant(0), s.IntConstant(0)
	default:
		ir.FailUnsupported("the intrinsic %s", s.F.GlobalAt(s.F.Insts[in.A].Global()).Name)
	}
	return 0
}

// GuardBase implements Target.
func (*Selector32) GuardBase(register string) mir.Reg {
	ir.FailUnsupported("a stack protector's guard behind the register %s", register)
	return 0
}

// WithIndex implements Addressing.
func (s *Selector32) WithIndex(at mir.Address, index ir.Value, scale uint8) mir.Address {
	at.Index, at.Scale = s.Reg(index), scale
	return at
}

// Rebase implements lower.Branches.
func (s *Selector32) Rebase(size uint8, r mir.Reg, lowest int64) mir.Reg {
	return s.target.AddConstant(size, r, -lowest)
}
