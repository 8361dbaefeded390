package x86

import (
	"math/bits"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// intOps maps an IR operation to its instruction on registers.
var intOps = [...]mir.Op{
	ir.Add: opAdd, ir.Sub: opSub, ir.Mul: opImul, ir.And: opAnd, ir.Or: opOr, ir.Xor: opXor,
	ir.Shl: opShl, ir.LShr: opShr, ir.AShr: opSar, ir.RotateLeft: opRol, ir.RotateRight: opRor,
}

func (s *selector) intOperation(in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.Shl, ir.LShr, ir.AShr, ir.RotateLeft, ir.RotateRight:
		return s.shift(in)
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return s.divide(in)
	case ir.SMin, ir.SMax, ir.UMin, ir.UMax:
		a, b := s.Reg(in.A), s.Reg(in.B)
		s.setFlags(opCmp, lower.SizeOf(in.Type), a, b)
		picksSecond := [...]condition{ifGreater, ifLess, ifAbove, ifBelow}[in.Op-ir.SMin]
		return s.cmov(picksSecond, in.Type, b, a)
	case ir.Abs:
		a := s.Reg(in.A)
		size := lower.SizeOf(in.Type)
		negated := s.alu(opNeg, size, a, 0)
		s.compareImmediate(size, a, 0)
		return s.cmov(ifSign, in.Type, negated, a)
	case ir.LeadingZeros, ir.TrailingZeros:
		return s.countZeros(in)
	case ir.ShlPair, ir.LShrPair:
		return s.shiftPair(in)
	case ir.PopCount:
		return s.alu(opPopcnt, lower.SizeOf(in.Type), 0, s.Reg(in.A))
	case ir.ByteSwap:
		return s.alu(opBswap, lower.SizeOf(in.Type), s.Reg(in.A), 0)
	}
	ir.FailInternal("no instruction for %v of %v", in.Op, in.Type)
	return 0
}

func (s *selector) arithmetic(in *ir.Inst) mir.Reg {
	if s.Optimizes && in.Op <= ir.Sub {
		if c, ok := s.MatchCarry(in); ok {
			return s.withCarry(in, c)
		}
	}
	if s.Optimizes && s.features.Has(cpu.BMI) {
		if r := s.bitManipulation(in); r != 0 {
			return r
		}
	}
	op := intOps[in.Op]
	size := lower.ALUSize(in.Type)
	a, b := in.A, in.B
	// Without a constant, no branch depends on the operation.
	if x, y := s.Regs[a], s.Regs[b]; x != 0 && y != 0 {
		return s.alu(op, size, x, y)
	}
	if s.F.Insts[a].Op == ir.Const && in.Op != ir.Sub {
		a, b = b, a
	}
	switch imm, isImmediate := s.Immediate(b); {
	case in.Op == ir.Sub && s.IsConstant(a, 0):
		return s.alu(opNeg, size, s.Reg(b), 0)
	case !isImmediate && in.Op == ir.And && s.F.Insts[b].Op == ir.Const && s.F.Insts[b].Bits()>>32 == 0:
		// A 32-bit operation clears the upper half.
		if s.IsConstant(b, 1<<32-1) {
			return s.alu(opLoad, 4, 0, s.Reg(a))
		}
		return s.aluImm(opAndImm, 4, s.Reg(a), int32(s.F.Insts[b].Bits32()))
	case !isImmediate:
		return s.alu(op, size, s.Reg(a), s.Reg(b))
	case in.Op == ir.Mul:
		return s.multiply(size, s.Reg(a), imm)
	case in.Op == ir.Xor && imm == -1:
		return s.alu(opNot, size, s.Reg(a), 0)
	case in.Op == ir.And && imm == 0xff:
		return s.alu(opMovzx8, 4, 0, s.Reg(a))
	case in.Op == ir.And && imm == 0xffff:
		return s.alu(opMovzx16, 4, 0, s.Reg(a))
	case in.Op == ir.And && imm >= 0:
		return s.aluImm(opAndImm, 4, s.Reg(a), imm)
	case in.Op == ir.Add:
		// lea is not two-address, which saves a copy.
		return s.leaSized(size, mir.Based(s.Reg(a)).Plus(imm))
	default:
		return s.aluImm(immediateForm(op), size, s.Reg(a), imm)
	}
}

// And implements lower.Values.
func (s *selector) And(size uint8, r mir.Reg, mask int32) mir.Reg {
	return s.aluImm(opAndImm, size, r, mask)
}

// multiply multiplies by a constant. It uses up to two instructions of one cycle each, or else imul, which takes three.
func (s *selector) multiply(size uint8, a mir.Reg, by int32) mir.Reg {
	twos := bits.TrailingZeros32(uint32(by))
	switch odd := by >> twos; odd {
	case 3, 5, 9:
		scale := uint8(bits.TrailingZeros32(uint32(odd - 1)))
		a = s.leaSized(size, mir.Indexed(a, a, scale))
	case 1:
	default:
		product := s.AddDef(mir.Integer, opImulImm, size)
		product.Use[1] = a
		product.SetImm(by)
		return product.Def
	}
	if twos == 0 {
		return a
	}
	return s.aluImm(opShlImm, size, a, int32(twos))
}

func (s *selector) shift(in *ir.Inst) mir.Reg {
	op := intOps[in.Op]
	size := lower.SizeOf(in.Type)
	a := s.Reg(in.A)
	if in.Op == ir.Shl {
		size = lower.ALUSize(in.Type)
	}
	if s.features.Has(cpu.BMI2) {
		if r := s.shiftWithBMI2(in, size, a); r != 0 {
			return r
		}
	}
	if count := &s.F.Insts[in.B]; count.Op == ir.Const {
		return s.aluImm(immediateForm(op), size, a, int32(count.Bits32())&int32(in.Type.Bits()-1))
	}
	return s.shiftBy(op, size, a, s.ShiftCount(in.B, in.Type.Bits()))
}

func (s *selector) shiftBy(op mir.Op, size uint8, a, count mir.Reg) mir.Reg {
	s.CopyTo(rcx, count)
	result := s.Out.NewReg(mir.Integer)
	s.EmitConstrained(mir.Inst{Op: op, Size: size, Def: result, Use: [3]mir.Reg{a}}, rcx.Bit(), 0, 0)
	return result
}

func (s *selector) divide(in *ir.Inst) mir.Reg {
	signed := in.Op == ir.SDiv || in.Op == ir.SRem
	size := lower.ALUSize(in.Type)
	if divisor := &s.F.Insts[in.B]; in.Op == ir.UDiv && divisor.Op == ir.Const && ir.IsPow2(divisor.Bits()) {
		return s.aluImm(opShrImm, lower.SizeOf(in.Type), s.Reg(in.A), int32(bits.TrailingZeros64(divisor.Bits())))
	}
	a, b := s.Extended(in.A, signed, size), s.Extended(in.B, signed, size)
	op := opIdiv
	dividend := mir.SetOf(rax, rdx)
	s.CopyTo(rax, a)
	switch {
	case !signed:
		op = opDiv
		s.Emit(mir.Inst{Op: opMovImm, Size: 4, Def: rdx})
	case size == 8:
		s.EmitConstrained(mir.Inst{Op: opCqo}, 0, rdx.Bit(), 0)
	default:
		s.EmitConstrained(mir.Inst{Op: opCdq}, 0, rdx.Bit(), 0)
	}
	result := rax
	if in.Op == ir.URem || in.Op == ir.SRem {
		result = rdx
	}
	s.EmitConstrained(mir.Inst{Op: op, Size: size, Use: [3]mir.Reg{1: b}}, dividend, result.Bit(), dividend)
	return s.CopyFrom(result, mir.Integer)
}

// countZeros uses lzcnt or tzcnt, or else bsr or bsf. Those leave the result for zero undefined, so a cmov supplies it.
func (s *selector) countZeros(in *ir.Inst) mir.Reg {
	a := s.Reg(in.A)
	size, width := lower.SizeOf(in.Type), in.Type.Bits()
	switch {
	case in.Op == ir.LeadingZeros && s.features.Has(cpu.LZCNT):
		return s.alu(opLzcnt, size, 0, a)
	case in.Op == ir.TrailingZeros && s.features.Has(cpu.BMI):
		return s.alu(opTzcnt, size, 0, a)
	}
	op, forZero := opBsf, width
	if in.Op == ir.LeadingZeros {
		op, forZero = opBsr, 2*width-1 // which the final xor turns into width
	}
	if op == opBsf && in.Flags&ir.ZeroIsPoison != 0 {
		op = opTzcnt
	}
	position := s.alu(op, size, 0, a)
	if in.Flags&ir.ZeroIsPoison == 0 {
		position = s.cmov(ifEqual, in.Type, s.intConstant(int64(forZero)), position)
	}
	if in.Op == ir.LeadingZeros {
		return s.aluImm(opXorImm, size, position, int32(width-1))
	}
	return position
}
