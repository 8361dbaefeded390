package risc

import (
	"example.com/sz/translator/internal/frame"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file selects alloca, and the intrinsics that look at the stack. frame.go has the layout that they rely on.

func (s *Selector) intrinsic(v ir.Value, in *ir.Inst) mir.Reg {
	args := s.F.List(in)
	switch in.IntrinsicID() {
	case ir.VAStart:
		if !s.F.Global().Variadic {
			ir.FailMalformed("va_start in a function that is not variadic")
		}
		s.target.VAStart(mir.Based(s.Reg(args[0])))
	case ir.VACopy:
		s.CopyMemory(s.Address(args[0]), s.Address(args[1]), s.machine.VAListBytes)
	case ir.StackSave:
		return s.stackPointer()
	case ir.StackRestore:
		s.moveStack()
		s.Effect(SetStack, s.wordBytes, s.Reg(args[0]), 0)
	case ir.FrameAddress:
		return s.frameAddress(args[0])
	case ir.AddressOfReturnAddress:
		return s.target.AddConstant(s.wordBytes, s.ownFrameAddress(), int64(s.wordBytes))
	case ir.CallFrameAddress:
		incoming := s.AddressOf(mir.Address{Mode: mir.AtIncoming})
		return s.ALU(s.machine.Add, s.wordBytes, incoming, s.Extended(args[0], true, s.wordBytes))
	case ir.Trap:
		s.Trap()
	case ir.DebugTrap:
		s.Out.Add(s.machine.Breakpoint, s.wordBytes)
	case ir.SaveAllRegisters:
		s.keepRecord()
		s.AlwaysSaved = s.machine.CalleeSaved
	case ir.TypeID:
		return s.IntConstant(int64(s.Handlers.TypeID(s.F, args[0])))
	case ir.WordOf:
		return s.doubles.WordOf(s.Reg(args[0]), int(s.ConstantArgument(args[1], 1)))
	case ir.JoinWords:
		return s.doubles.JoinWords(s.Reg(args[0]), s.Reg(args[1]))
	default:
		return s.target.Intrinsic(v, in)
	}
	return 0
}

func (s *Selector) moveStack() {
	s.KeepFramePointer()
	s.movesStack = true
}

func (s *Selector) keepRecord() {
	s.KeepFramePointer()
	s.needsRecord = true
}

func (s *Selector) ownFrameAddress() mir.Reg {
	s.keepRecord()
	return s.CopyFrom(s.machine.FramePointer, mir.Integer)
}

// frameAddress follows the chain of frame records to a constant depth.
func (s *Selector) frameAddress(depth ir.Value) mir.Reg {
	const maxDepth = 1 << 16
	record := s.ownFrameAddress()
	for range s.ConstantArgument(depth, maxDepth) {
		record = s.Load(s.Word, mir.Based(record), false)
	}
	return record
}

// SavedReturnAddress is that of the frame at a constant depth, with any signature.
func (s *Selector) SavedReturnAddress(depth ir.Value) mir.Reg {
	return s.returnAddressIn(s.frameAddress(depth))
}

// OwnReturnAddress is that of the current function.
func (s *Selector) OwnReturnAddress() mir.Reg { return s.returnAddressIn(s.ownFrameAddress()) }

func (s *Selector) returnAddressIn(record mir.Reg) mir.Reg {
	return s.Load(s.Word, mir.Based(record).Plus(int32(s.wordBytes)), false)
}

// stackPointer is the current one, which unlike other addresses in the frame is no constant.
func (s *Selector) stackPointer() mir.Reg {
	s.moveStack()
	in := s.AddDef(mir.Integer, Address, s.wordBytes)
	in.Mode = mir.AtOutgoing
	return in.Def
}

// alloca allocates stack at run time.
func (s *Selector) alloca(in *ir.Inst) mir.Reg {
	frame.CheckSize(in.Align())
	size := s.Reg(in.A)
	unaligned := s.ALU(s.machine.Sub, s.wordBytes, s.stackPointer(), size)
	memory := s.target.And(s.wordBytes, unaligned, -int32(max(in.Align(), s.StackAlign)))
	s.Effect(GrowStack, s.wordBytes, memory, 0)
	return memory
}
