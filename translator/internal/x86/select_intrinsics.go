package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) intrinsic(in *ir.Inst) mir.Reg {
	args := s.F.List(in)
	switch in.IntrinsicID() {
	case ir.VAStart:
		s.vaStart(s.Address(args[0]))
	case ir.VACopy:
		s.vaCopy(s.Address(args[0]), s.Address(args[1]))
	case ir.StackSave:
		s.KeepFramePointer()
		return s.CopyFrom(rsp, mir.Integer)
	case ir.StackRestore:
		s.setStackPointer(s.Reg(args[0]))
	case ir.FrameAddress:
		return s.frameAddress(args[0])
	case ir.ReturnAddress:
		frame := s.frameAddress(args[0])
		return s.Load(s.word, mir.Based(frame).Plus(s.words(1)), false)
	case ir.AddressOfReturnAddress:
		return s.AddressOf(mir.Address{Mode: mir.AtIncoming, Disp: -s.words(1)})
	case ir.CallFrameAddress:
		cfa := s.AddressOf(mir.Address{Mode: mir.AtIncoming})
		offset := s.Extended(args[0], true, s.wordBytes)
		return s.alu(opAdd, s.wordBytes, cfa, offset)
	case ir.ThreadPointer:
		return s.threadPointer()
	case ir.Trap:
		s.Emit(mir.Inst{Op: opUd2})
	case ir.DebugTrap:
		s.Emit(mir.Inst{Op: opInt3})
	case ir.Prefetch:
		locality := s.ConstantArgument(args[2], 3)
		op := [...]mir.Op{opPrefetchnta, opPrefetcht2, opPrefetcht1, opPrefetcht0}[locality]
		s.Emit(s.Address(args[0]).Into(op, 0))
	case ir.CycleCounter:
		return s.readCounter(opRdtsc, 0)
	case ir.RoundingMode:
		return s.roundingMode()
	case ir.SaveAllRegisters:
		s.KeepFramePointer()
		s.AlwaysSaved = s.calleeSaved
	case ir.BuiltinSetjmp:
		return s.setjmp(s.Reg(args[0]))
	case ir.BuiltinLongjmp:
		s.longjmp(s.Reg(args[0]))
	case ir.TypeID:
		return s.intConstant(int64(s.Handlers.TypeID(s.F, args[0])))
	case ir.LoadLanes, ir.StoreLanes:
		return s.accessLanes(args)
	case ir.GatherLanes:
		return s.gatherLanes(in.Type, args)
	case ir.CompareSwapPair:
		s.compareSwapPair(args)
	default:
		return s.targetIntrinsic(in)
	}
	return 0
}

func (s *selector) setStackPointer(to mir.Reg) {
	s.KeepFramePointer()
	s.Emit(mir.Inst{Op: opLoad, Size: s.wordBytes, Def: rsp, Use: [3]mir.Reg{1: to}})
}

// frameAddress follows the chain of saved frame pointers to a constant depth.
func (s *selector) frameAddress(depth ir.Value) mir.Reg {
	const maxDepth = 1 << 16
	s.KeepFramePointer()
	frame := s.CopyFrom(rbp, mir.Integer)
	for range s.ConstantArgument(depth, maxDepth) {
		frame = s.Load(s.word, mir.Based(frame), false)
	}
	return frame
}

// readCounter emits an instruction whose 64-bit result is in edx:eax.
func (s *selector) readCounter(op mir.Op, uses mir.RegSet) mir.Reg {
	s.EmitConstrained(mir.Inst{Op: op}, uses, mir.SetOf(rax, rdx), 0)
	low, high := s.CopyFrom(rax, mir.Integer), s.CopyFrom(rdx, mir.Integer)
	if s.is32 {
		s.Regs[s.Rest()[0]], s.Regs[s.Rest()[1]] = low, high
		return 0
	}
	return s.alu(opOr, 8, low, s.aluImm(opShlImm, 8, high, 32))
}

// setjmp is __builtin_setjmp. It clobbers every register, since longjmp restores only rbp and rsp.
func (s *selector) setjmp(buffer mir.Reg) mir.Reg {
	s.KeepFramePointer()
	s.CopyTo(rdi, buffer)
	uses := rdi.Bit()
	if s.is32 {
		s.CopyTo(rax, s.picBase)
		uses |= rax.Bit()
	}
	s.EmitConstrained(mir.Inst{Op: opSetjmp}, uses, rax.Bit(), s.callerSaved|s.calleeSaved|allX87)
	s.Out.ReturnsTwice = true
	return s.CopyFrom(rax, mir.Integer)
}

// longjmp is __builtin_longjmp. It uses only physical registers, since nothing can be reloaded once rbp has changed.
func (s *selector) longjmp(buffer mir.Reg) {
	word := func(i int) mir.Address { return mir.Based(s.scratch).Plus(s.words(i)) }
	restore := func(r mir.Reg, from mir.Address) {
		load := from.Into(opLoad, s.wordBytes)
		load.Def = r
		s.Emit(load)
	}
	s.CopyTo(s.scratch, buffer)
	restore(rbp, word(0))
	restore(rsp, word(2))
	s.Emit(word(1).Into(opJumpIndirect, 0))
}
