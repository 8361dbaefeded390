package mips32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// AddIndex implements risc.Addressing.
func (s *selector) AddIndex(address mir.Address) mir.Reg {
	return s.alu(opAddu, address.Base, s.shiftLeft(address.Index, address.Scale))
}

// Fit implements risc.Addressing. Only a global comes here.
func (s *selector) Fit(address mir.Address, _ uint8) mir.Address {
	return s.WithinGlobal(address)
}

// StoreValue implements lower.Memory.
func (s *selector) StoreValue(v ir.Value, to mir.Address) {
	if in := &s.F.Insts[v]; in.Op == ir.Const && in.Type != ir.F64 {
		s.StoreReg(in.Type.AsInt(), s.constant(int32(in.Bits32())), to)
	} else {
		s.StoreReg(in.Type, s.Reg(v), to)
	}
}

// Materialize implements lower.Values.
func (s *selector) Materialize(v ir.Value) mir.Reg {
	if s.F.Insts[v].Op == ir.BlockAddr {
		s.HasCalls = true // the address of a label overwrites $ra
	}
	return s.Selector.Materialize(v)
}

func isUnalignedWord(t ir.Type, flags ir.Flags) bool { return t == ir.I32 && flags.Align() < wordBytes }

// wordEnds is the addresses of the last and the first byte of a word.
func (s *selector) wordEnds(pointer ir.Value) (last, first mir.Address) {
	first = s.Address(pointer)
	if first.Mode == mir.AtGlobal {
		first = s.Fit(first, wordBytes)
	}
	if !fitsSigned(first.Disp) || !fitsSigned(first.Disp+wordBytes) {
		first = mir.Based(s.AddressOf(first))
	}
	return first.Plus(wordBytes - 1), first
}

// loadUnaligned takes the bytes from each of the two aligned words that the value may lie in.
func (s *selector) loadUnaligned(in *ir.Inst) mir.Reg {
	last, first := s.wordEnds(in.A)
	r := s.alu(risc.Undefined, 0, 0)
	for i, end := range [...]mir.Address{last, first} {
		half := end.Set(s.Operation(mir.Integer, opLoadLeft+mir.Op(i), wordBytes, r, 0))
		half.HasSideEffects = !in.Flags.IsPlain()
		r = half.Def
	}
	return r
}

func (s *selector) storeUnaligned(in *ir.Inst) {
	r := s.regOrZero(in.A)
	last, first := s.wordEnds(in.B)
	s.Emit(last.With(opStoreLeft, wordBytes, r))
	s.Emit(first.With(opStoreRight, wordBytes, r))
}

func (s *selector) threadPointer() mir.Reg {
	s.EmitConstrained(mir.Inst{Op: opThreadPointer}, 0, v1.Bit(), 0)
	return s.CopyFrom(v1, mir.Integer)
}

// ThreadLocalAddress implements risc.Constants.
func (s *selector) ThreadLocalAddress(id ir.GlobalID) mir.Reg {
	switch s.TLSModel(id) {
	case ir.LocalExec:
		return s.alu(opAddu, s.threadPointer(), s.FixedAddress(risc.OfGlobal(atFixedTLSOffset, id)))
	case ir.InitialExec:
		return s.alu(opAddu, s.threadPointer(), s.FixedAddress(risc.OfGlobal(atTLSOffset, id)))
	}
	// The routine may write to its home, where a fastcc call may have put arguments already.
	home := mir.Address{Mode: mir.AtOutgoing}
	if s.isPlacingFastCall {
		s.CopyMemory(s.ScratchMemory(), home, homeBytes)
	}
	s.ReserveOutgoing(homeBytes, stackAlign)
	s.CopyTo(a0, s.FixedAddress(risc.OfGlobal(atTLSIndex, id)))
	s.EmitConstrained(risc.CallOf(s.F.Extern("", "__tls_get_addr", "")), a0.Bit(), v0.Bit(), callerSaved)
	address := s.CopyFrom(v0, mir.Integer)
	if s.isPlacingFastCall {
		s.CopyMemory(home, s.ScratchMemory(), homeBytes)
	}
	return address
}

// rmwOps has the instruction that computes what an AtomicRMW stores. An exchange needs none.
var rmwOps = [ir.NumRMW]mir.Op{ir.RMWAdd: opAddu, ir.RMWSub: opSubu, ir.RMWAnd: opAnd, ir.RMWOr: opOr, ir.RMWXor: opXor}

// AtomicRMW implements risc.Operations.
func (s *selector) AtomicRMW(in *ir.Inst) mir.Reg {
	loop := s.ModifyLoop(opModifyLoop, in)
	loop.SetWrapped(rmwOps[in.RMW()])
	return loop.Def
}

// CompareSwap implements risc.Operations.
func (s *selector) CompareSwap(in *ir.Inst) mir.Reg {
	return s.Ternary(mir.Integer, opSwapLoop, wordBytes, s.Reg(in.B), s.Reg(in.A), s.Reg(in.C))
}

// Fence implements risc.Operations.
func (s *selector) Fence(ir.Ordering) { s.Out.Add(opSync, 0) }
