package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) intrinsic(in *ir.Inst) mir.Reg {
	args := s.f.List(in)
	switch in.IntrinsicID() {
	case ir.VAStart:
		s.vaStart(s.address(args[0]))
	case ir.VACopy:
		s.vaCopy(s.address(args[0]), s.address(args[1]))
	case ir.StackSave:
		s.keepFramePointer()
		return s.copyFrom(rsp, mir.Integer)
	case ir.StackRestore:
		s.setStackPointer(s.reg(args[0]))
	case ir.FrameAddress:
		return s.frameAddress(args[0])
	case ir.ReturnAddress:
		frame := s.frameAddress(args[0])
		return s.load(s.word, atRegister(frame).plus(s.words(1)), false)
	case ir.AddressOfReturnAddress:
		return s.lea(address{mode: mir.AtIncoming, disp: -s.words(1)})
	case ir.CallFrameAddress:
		cfa := s.lea(address{mode: mir.AtIncoming})
		offset := s.extended(args[0], true, s.wordBytes)
		return s.alu(opAdd, s.wordBytes, cfa, offset)
	case ir.ThreadPointer:
		return s.threadPointer()
	case ir.Trap:
		s.emit(mir.Inst{Op: opUd2})
	case ir.DebugTrap:
		s.emit(mir.Inst{Op: opInt3})
	case ir.Prefetch:
		locality := s.constantArgument(args[2], 3)
		op := [...]mir.Op{opPrefetchnta, opPrefetcht2, opPrefetcht1, opPrefetcht0}[locality]
		s.emit(s.address(args[0]).into(op, 0))
	case ir.CycleCounter:
		return s.readCounter(opRdtsc, 0)
	case ir.RoundingMode:
		return s.roundingMode()
	case ir.SaveAllRegisters:
		s.keepFramePointer()
		s.alwaysSaved = s.calleeSaved
	case ir.BuiltinSetjmp:
		return s.setjmp(s.reg(args[0]))
	case ir.BuiltinLongjmp:
		s.longjmp(s.reg(args[0]))
	case ir.TypeID:
		return s.intConstant(int64(s.exceptions.TypeID(s.f, args[0])))
	case ir.CompareSwapPair:
		s.compareSwapPair(args)
	default:
		return s.targetIntrinsic(in)
	}
	return 0
}

// constantArgument is an operand that must be a constant from zero to a limit.
func (s *selector) constantArgument(v ir.Value, limit int32) int32 {
	n, ok := s.immediate(v)
	if !ok || n < 0 || n > limit {
		ir.FailUnsupported("an intrinsic's operand that is not a constant from 0 to %d", limit)
	}
	return n
}

func (s *selector) setStackPointer(to mir.Reg) {
	s.keepFramePointer()
	s.emit(mir.Inst{Op: opLoad, Size: s.wordBytes, Def: rsp, Use: [3]mir.Reg{1: to}})
}

// frameAddress follows the chain of saved frame pointers to a constant depth.
func (s *selector) frameAddress(depth ir.Value) mir.Reg {
	const maxDepth = 1 << 16
	s.keepFramePointer()
	frame := s.copyFrom(rbp, mir.Integer)
	for range s.constantArgument(depth, maxDepth) {
		frame = s.load(s.word, atRegister(frame), false)
	}
	return frame
}

// readCounter emits an instruction whose 64-bit result is in edx:eax.
func (s *selector) readCounter(op mir.Op, uses mir.RegSet) mir.Reg {
	s.emitConstrained(mir.Inst{Op: op}, uses, mir.SetOf(rax, rdx), 0)
	low, high := s.copyFrom(rax, mir.Integer), s.copyFrom(rdx, mir.Integer)
	if s.is32 {
		s.regs[s.rest[0]], s.regs[s.rest[1]] = low, high
		return 0
	}
	return s.alu(opOr, 8, low, s.aluImm(opShlImm, 8, high, 32))
}

// setjmp is __builtin_setjmp. It clobbers every register, since longjmp restores only rbp and rsp.
func (s *selector) setjmp(buffer mir.Reg) mir.Reg {
	s.keepFramePointer()
	s.copyTo(rdi, buffer)
	uses := rdi.Bit()
	if s.is32 {
		s.copyTo(rax, s.picBase)
		uses |= rax.Bit()
	}
	s.emitConstrained(mir.Inst{Op: opSetjmp}, uses, rax.Bit(), s.callerSaved|s.calleeSaved)
	s.out.ReturnsTwice = true
	return s.copyFrom(rax, mir.Integer)
}

// longjmp is __builtin_longjmp. It uses only physical registers, since nothing can be reloaded once rbp has changed.
func (s *selector) longjmp(buffer mir.Reg) {
	word := func(i int) address { return atRegister(s.scratch).plus(s.words(i)) }
	restore := func(r mir.Reg, from address) {
		load := from.into(opLoad, s.wordBytes)
		load.Def = r
		s.emit(load)
	}
	s.copyTo(s.scratch, buffer)
	restore(rbp, word(0))
	restore(rsp, word(2))
	s.emit(word(1).into(opJumpIndirect, 0))
}
