package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) intrinsic(v ir.Value, in *ir.Inst) mir.Reg {
	args := s.F.List(in)
	switch in.IntrinsicID() {
	case ir.VAStart:
		s.vaStart(mir.Based(s.Reg(args[0])))
	case ir.VACopy:
		s.CopyMemory(s.Address(args[0]), s.Address(args[1]), vaListBytes)
	case ir.StackSave:
		return s.stackPointer()
	case ir.StackRestore:
		s.moveStack()
		s.effect(opSetStack, 8, s.Reg(args[0]), 0)
	case ir.FrameAddress:
		return s.frameAddress(args[0])
	case ir.ReturnAddress:
		return s.alu(opStripSignature, 8, s.Load(ir.I64, mir.Based(s.frameAddress(args[0])).Plus(8), false), 0)
	case ir.AddressOfReturnAddress:
		return s.addConstant(8, s.ownFrameAddress(), 8)
	case ir.CallFrameAddress:
		return s.alu(opAdd, 8, s.AddressOf(mir.Address{Mode: mir.AtIncoming}), s.Extended(args[0], true, 8))
	case ir.ThreadPointer:
		return s.alu(opThreadPointer, 8, 0, 0)
	case ir.Trap:
		s.Trap()
	case ir.DebugTrap:
		s.Out.Add(opBrk, 8)
	case ir.Prefetch:
		s.prefetch(args)
	case ir.CycleCounter:
		return s.alu(opCounter, 8, 0, 0)
	case ir.RoundingMode:
		// The modes in bits 22 and 23 are C's, less one.
		return s.moveField(4, s.addConstant(4, s.alu(opGetFPCR, 8, 0, 0), 1<<22), field{from: 22, width: 2})
	case ir.SaveAllRegisters:
		s.KeepFramePointer()
		s.needsRecord = true
		s.AlwaysSaved = calleeSaved
	case ir.TypeID:
		return s.intConstant(int64(s.Handlers.TypeID(s.F, args[0])))
	case ir.CompareSwapPair:
		s.compareSwapPair(in)
	default:
		s.targetIntrinsic(v, in)
	}
	return 0
}

func (s *selector) ownFrameAddress() mir.Reg {
	s.KeepFramePointer()
	s.needsRecord = true
	return s.CopyFrom(framePointer, mir.Integer)
}

// frameAddress follows the chain of frame records to a constant depth.
func (s *selector) frameAddress(depth ir.Value) mir.Reg {
	const maxDepth = 1 << 16
	record := s.ownFrameAddress()
	for range s.ConstantArgument(depth, maxDepth) {
		record = s.Load(ir.I64, mir.Based(record), false)
	}
	return record
}

// prefetch takes an address, whether it will be written, its locality, and whether it is data.
func (s *selector) prefetch(args []ir.Value) {
	const streaming, ofCode, forStore = 1, 8, 16
	operation := [...]int32{streaming, 4, 2, 0}[s.ConstantArgument(args[2], 3)]
	if s.ConstantArgument(args[3], 1) == 0 {
		operation |= ofCode
	} else if s.ConstantArgument(args[1], 1) == 1 {
		operation |= forStore
	}
	s.effect(opPrefetch, 8, s.Reg(args[0]), 0).SetImm(operation)
}
