package mips32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// A selector is the MIPS half of instruction selection. It implements risc.Target.
type selector struct {
	risc.Selector32
	// isPlacingFastCall is set while the arguments of a fastcc call are placed.
	isPlacingFastCall bool
}

// Instruction implements lower.Target.
func (s *selector) Instruction(v ir.Value, in *ir.Inst) mir.Reg {
	switch {
	case in.Op == ir.Load && isUnalignedWord(in.Type, in.Flags):
		return s.loadUnaligned(in)
	case in.Op == ir.Store && isUnalignedWord(s.F.TypeOf(in.A), in.Flags):
		s.storeUnaligned(in)
		return 0
	case in.Op == ir.Call:
		s.isPlacingFastCall = in.CallConv() == ir.FastConv
		s.Selector.Instruction(v, in)
		s.isPlacingFastCall = false
		return 0
	}
	return s.Selector.Instruction(v, in)
}

// Intrinsic implements risc.Operations.
func (s *selector) Intrinsic(v ir.Value, in *ir.Inst) mir.Reg {
	args := s.F.List(in)
	switch in.IntrinsicID() {
	case ir.ThreadPointer:
		return s.threadPointer()
	case ir.Prefetch:
		// The hints 0 and 1 are for a load and a store. There is none for code.
		if s.ConstantArgument(args[3], 1) == 1 {
			s.Effect(opPref, wordBytes, s.Reg(args[0]), 0).SetImm(s.ConstantArgument(args[1], 1))
		}
	case ir.RoundingMode:
		// The modes in the low two bits of the status register are C's, but for the first two, which are swapped.
		const status = 31
		mode := s.And(wordBytes, s.withImm(opCfc1, 0, status), 3)
		return s.alu(opXor, mode, s.withImm(opSltiu, mode, 2))
	default:
		return s.Selector32.Intrinsic(v, in)
	}
	return 0
}

func (s *selector) alu(op mir.Op, a, b mir.Reg) mir.Reg { return s.ALU(op, wordBytes, a, b) }

func (s *selector) withImm(op mir.Op, a mir.Reg, imm int32) mir.Reg {
	return s.WithImm(mir.Integer, op, wordBytes, a, 0, imm)
}

// constant puts a number in a register, which for 0 is the zero register.
func (s *selector) constant(n int32) mir.Reg {
	if n == 0 {
		return zeroReg
	}
	return s.IntConstant(int64(uint32(n)))
}

// regOrZero is the register of an integer, which for the constant 0 is the zero register.
func (s *selector) regOrZero(v ir.Value) mir.Reg {
	if s.IsConstant(v, 0) {
		return zeroReg
	}
	return s.Reg(v)
}
