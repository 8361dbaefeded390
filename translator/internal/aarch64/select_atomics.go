package aarch64

import (
	"slices"
	"strconv"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// An atomic read-modify-write is done in one of three ways, by the function's features: with one instruction of the
// large system extension, by a helper of libgcc that picks at run time, or in a loop of an exclusive load and an
// exclusive store. The emitter expands that loop, since a spill within it could make the store fail for ever.
//
// In each, the load acquires and the store releases as the ordering asks. Those instructions are sequentially
// consistent among themselves, so seq_cst needs nothing more.

func orderingOf(flags ir.Flags) (imm int32) {
	if flags.Ordering().Acquires() {
		imm |= acquires
	}
	if flags.Ordering().Releases() {
		imm |= releases
	}
	return imm
}

// The barriers' options.
const innerLoads, innerShareable = 9, 11

// Fence implements risc.Operations.
func (s *selector) Fence(ordering ir.Ordering) {
	if ordering == ir.Acquire {
		s.Out.Add(opDmb, 8).SetImm(innerLoads)
	} else {
		s.Out.Add(opDmb, 8).SetImm(innerShareable)
	}
}

// AtomicRMW implements risc.Operations.
func (s *selector) AtomicRMW(in *ir.Inst) mir.Reg {
	ops, size := rmwOps[in.RMW()], lower.SizeOf(in.Type)
	if !s.Has(ir.AtomicInstructions | ir.OutlineAtomics) {
		loop := s.ModifyLoop(opModifyLoop, in)
		loop.SetDisp(int32(ops.inLoop))
		loop.SetImm(orderingOf(in.Flags))
		return loop.Def
	}
	address, operand := s.Reg(in.A), s.Reg(in.B)
	switch in.RMW() {
	case ir.RMWSub:
		operand = s.ALU(opSub, 8, zeroReg, operand)
	case ir.RMWAnd:
		operand = s.ALU(opOrn, 8, zeroReg, operand)
	}
	if s.Has(ir.AtomicInstructions) {
		return s.WithImm(mir.Integer, ops.atomic, size, operand, address, orderingOf(in.Flags))
	}
	s.InRegs(s.atomicHelper(ops.atomic, size, in.Flags), x0, 1, callerSaved, operand, address)
	return s.CopyFrom(x0, mir.Integer)
}

// CompareSwap implements risc.Operations.
func (s *selector) CompareSwap(in *ir.Inst) mir.Reg {
	size := lower.SizeOf(in.Type)
	address, replacement := s.Reg(in.A), s.Reg(in.C)
	expected := s.Extended(in.B, false, 4)
	op := opSwapLoop
	switch {
	case s.Has(ir.AtomicInstructions):
		op = opCas
	case s.Has(ir.OutlineAtomics):
		s.InRegs(s.atomicHelper(opCas, size, in.Flags), x0, 1, callerSaved, expected, replacement, address)
		return s.CopyFrom(x0, mir.Integer)
	}
	swap := s.Operation(mir.Integer, op, size, expected, address)
	swap.Use[2] = replacement
	swap.SetImm(orderingOf(in.Flags))
	return swap.Def
}

// compareSwapPair has its operands where libgcc's helper takes them, whichever way it is done.
func (s *selector) compareSwapPair(in *ir.Inst) {
	args := s.F.List(in)
	swap, clobbers := mir.Inst{Op: opSwapPairLoop, Size: 8}, pairStatus.Bit()
	swap.SetCond(mir.Cond(orderingOf(in.Flags))) // Imm is for the constraint
	isNonZero := func(v ir.Value) bool { return s.F.Insts[v].Op != ir.Const || s.F.Insts[v].Bits() != 0 }
	switch {
	case s.Has(ir.AtomicPairs) && !slices.ContainsFunc(args[1:], isNonZero):
		swap.Op = opAtomicPair // this is how a load comes, and its memory may be read-only
	case s.Has(ir.AtomicInstructions):
		swap.Op = opCasp
	case s.Has(ir.OutlineAtomics):
		swap, clobbers = s.atomicHelper(opCas, 16, in.Flags), callerSaved
	}
	s.InRegs(swap, x0, 2, clobbers, s.Reg(args[1]), s.Reg(args[2]), s.Reg(args[3]), s.Reg(args[4]), s.Reg(args[0]))
	s.Regs[s.Rest()[0]] = s.CopyFrom(x0, mir.Integer)
	s.Regs[s.Rest()[1]] = s.CopyFrom(x0+1, mir.Integer)
}

// atomicHelper is a call of the routine of libgcc that does what an instruction does, such as __aarch64_ldadd4_acq.
func (s *selector) atomicHelper(op mir.Op, size uint8, flags ir.Flags) mir.Inst {
	suffix := strconv.Itoa(int(size)) + [...]string{"_relax", "_rel", "_acq", "_acq_rel"}[orderingOf(flags)]
	return risc.CallOf(s.F.Extern("__aarch64_", encodings[op].name, suffix))
}
