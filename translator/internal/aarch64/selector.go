package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// A selector is AArch64's half of instruction selection. It implements risc.Target.
type selector struct {
	risc.Selector
	// saveArea is where va_arg finds the unnamed arguments that came in registers.
	saveArea mir.SlotID
}

// Compute implements risc.Operations.
func (s *selector) Compute(in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.AddOverflows, ir.SubOverflows, ir.MulOverflows:
		return s.SetIf(s.checkOverflow(in))
	case ir.ExtractLane:
		return s.extractLane(in.Type, s.Reg(in.A), int32(s.F.Insts[in.B].Bits32()))
	case ir.SignBits:
		return s.signBits(in.A)
	}
	if in.Type.IsVector() {
		return s.vectorOperation(in)
	}
	return s.intOperation(in)
}

// Intrinsic implements risc.Operations.
func (s *selector) Intrinsic(v ir.Value, in *ir.Inst) mir.Reg {
	args := s.F.List(in)
	switch in.IntrinsicID() {
	case ir.ReturnAddress:
		return s.ALU(opStripSignature, 8, s.SavedReturnAddress(args[0]), 0)
	case ir.ThreadPointer:
		return s.ALU(opThreadPointer, 8, 0, 0)
	case ir.Prefetch:
		s.prefetch(args)
	case ir.CycleCounter:
		return s.ALU(opCounter, 8, 0, 0)
	case ir.RoundingMode:
		// The modes in bits 22 and 23 are C's, less one.
		return s.MoveField(4, s.AddConstant(4, s.ALU(opGetFPCR, 8, 0, 0), 1<<22), risc.Field{From: 22, Width: 2})
	case ir.CompareSwapPair:
		s.compareSwapPair(in)
	default:
		s.targetIntrinsic(v)
	}
	return 0
}
