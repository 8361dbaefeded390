package arm32

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// AddIndex implements risc.Addressing.
func (s *selector) AddIndex(address mir.Address) mir.Reg {
	return s.withShifted(opAdd, address.Base, address.Index, shiftLeft, address.Scale)
}

// Fit implements risc.Addressing.
func (s *selector) Fit(address mir.Address, size uint8) mir.Address {
	switch {
	case address.Mode == mir.AtGlobal:
		return s.WithinGlobal(address)
	case address.Disp != 0, size >= 8, size == 2 && address.Scale != 0:
		return mir.Based(s.AddIndex(address)).Plus(address.Disp)
	}
	return address
}

// StoreValue implements lower.Memory.
func (s *selector) StoreValue(v ir.Value, to mir.Address) { s.StoreReg(s.F.TypeOf(v), s.Reg(v), to) }

// ThreadLocalAddress implements risc.Constants.
func (s *selector) ThreadLocalAddress(id ir.GlobalID) mir.Reg {
	mode := atTLSOffset
	switch s.TLSModel(id) {
	case ir.LocalExec:
		mode = atFixedTLSOffset
	case ir.GeneralDynamic:
		call := risc.CallOf(s.F.Extern("", "__tls_get_addr", ""))
		s.InRegs(call, r0, 1, callerSaved, s.FixedAddress(risc.OfGlobal(atTLSIndex, id)))
		return s.CopyFrom(r0, mir.Integer)
	}
	return s.alu(opAdd, s.alu(opThreadPointer, 0, 0), s.FixedAddress(risc.OfGlobal(mode, id)))
}

// rmwOps has the instruction that computes what an AtomicRMW stores. Each can be undone.
var rmwOps = [ir.NumRMW]mir.Op{ir.RMWExchange: opMov, ir.RMWAdd: opAdd, ir.RMWSub: opSub, ir.RMWXor: opEor}

// AtomicRMW implements risc.Operations.
func (s *selector) AtomicRMW(in *ir.Inst) mir.Reg {
	loop := s.ModifyLoop(opModifyLoop, in)
	loop.SetWrapped(rmwOps[in.RMW()])
	return loop.Def
}

// CompareSwap implements risc.Operations.
func (s *selector) CompareSwap(in *ir.Inst) mir.Reg {
	address, replacement := s.Reg(in.A), s.Reg(in.C)
	expected := s.Extended(in.B, false, wordBytes)
	return s.Ternary(mir.Integer, opSwapLoop, lower.SizeOf(in.Type), expected, address, replacement)
}

// compareSwapPair has its operands in fixed registers, since the exclusive accesses need even pairs.
func (s *selector) compareSwapPair(args []ir.Value) {
	if slices.ContainsFunc(args[1:], func(v ir.Value) bool { return !s.IsConstant(v, 0) }) {
		operands := [...]mir.Reg{s.Reg(args[1]), s.Reg(args[2]), s.Reg(args[3]), s.Reg(args[4]), s.Reg(args[0])}
		s.InRegs(mir.Inst{Op: opSwapPairLoop}, r0, 2, (r4 + 1).Bit(), operands[:]...)
	} else {
		// This is how a load comes, and its memory may be read-only.
		s.InRegs(mir.Inst{Op: opLoadPair}, r0, 2, 0, s.Reg(args[0]))
	}
	s.Regs[s.Rest()[0]] = s.CopyFrom(r0, mir.Integer)
	s.Regs[s.Rest()[1]] = s.CopyFrom(r0+1, mir.Integer)
}

// Fence implements risc.Operations.
func (s *selector) Fence(ir.Ordering) { s.Out.Add(opBarrier, 0) }
