package arm32

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// intOps has the instruction for each operation on registers.
var intOps = [...]mir.Op{
	ir.Add: opAdd, ir.Sub: opSub, ir.Mul: opMul, ir.And: opAnd, ir.Or: opOrr, ir.Xor: opEor,
	ir.Shl: opLsl, ir.LShr: opLsr, ir.AShr: opAsr, ir.UMulHigh: opUmull, ir.SMulHigh: opSmmul,
	ir.LeadingZeros: opClz, ir.BitReverse: opRbit, ir.ByteSwap: opRev, ir.UDiv: opUdiv, ir.SDiv: opSdiv,
}

// Compute implements risc.Operations.
func (s *selector) Compute(in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return s.arithmetic(in)
	case ir.Shl, ir.LShr, ir.AShr:
		return s.shift(in)
	case ir.RotateLeft, ir.RotateRight:
		return s.rotate(in)
	case ir.UMulHigh, ir.SMulHigh, ir.UDiv, ir.SDiv:
		return s.alu(intOps[in.Op], s.Reg(in.A), s.Reg(in.B))
	case ir.LeadingZeros, ir.BitReverse, ir.ByteSwap:
		return s.alu(intOps[in.Op], s.Reg(in.A), 0)
	case ir.TrailingZeros:
		return s.alu(opClz, s.alu(opRbit, s.Reg(in.A), 0), 0)
	}
	ir.FailInternal("no instruction for %v of %v", in.Op, in.Type)
	return 0
}

// shift keeps any mask of a count, which the machine does not take modulo the width.
func (s *selector) shift(in *ir.Inst) mir.Reg {
	switch {
	case s.F.Insts[in.B].Op == ir.Const:
		return s.Shift(intOps[in.Op], in)
	case in.Op == ir.Shl:
		return s.alu(opLsl, s.Reg(in.A), s.Reg(in.B))
	}
	return s.alu(intOps[in.Op], s.Extended(in.A, in.Op == ir.AShr, wordBytes), s.Reg(in.B))
}

// withCarry selects adc or sbc, or returns zero. A subtraction clears the carry flag if it borrows, so the low words
// must have the operation of the high ones.
func (s *selector) withCarry(in *ir.Inst, c lower.Carry) mir.Reg {
	low := &s.F.Insts[c.Low]
	if (in.Op == ir.Add) != (low.Op == ir.Add) {
		return 0
	}
	x, y := s.Reg(c.X), operand{}
	if c.Y != 0 {
		y = s.operandOf(c.Y)
	}
	variant := mir.Op(in.Op - ir.Add)
	if c.Low == 0 {
		s.compareInts(ir.ULT, c.Lesser, c.Greater)
	} else {
		s.Regs[c.Low] = s.apply(opAdds+variant, s.Reg(low.A), s.operandOf(low.B))
	}
	return s.apply(opAdc+variant, x, y)
}

func (s *selector) arithmetic(in *ir.Inst) mir.Reg {
	if c, ok := s.MatchCarry(in); ok {
		if r := s.withCarry(in, c); r != 0 {
			return r
		}
	}
	op := intOps[in.Op]
	a, b := in.A, in.B
	if s.F.Insts[a].Op == ir.Const {
		a, b = b, a
		if op == opSub {
			return s.apply(opRsb, s.Reg(a), s.operandOf(b))
		}
	}
	n, isConstant := s.Immediate(b)
	switch {
	case !isConstant:
		return s.alu(op, s.Reg(a), s.Reg(b))
	case op == opAdd:
		return s.AddConstant(wordBytes, s.Reg(a), int64(n))
	case op == opSub:
		return s.AddConstant(wordBytes, s.Reg(a), -int64(n))
	case op == opMul:
		return s.multiply(s.Reg(a), uint32(n))
	case op == opEor && n == -1:
		return s.alu(opMvn, 0, s.Reg(a))
	}
	return s.logic(op, s.Reg(a), s.F.Insts[b].Bits32())
}

// AddConstant implements risc.Arithmetic.
func (s *selector) AddConstant(_ uint8, r mir.Reg, n int64) mir.Reg {
	switch n := int32(n); {
	case n == 0:
		return r
	case isImmediate(n):
		return s.withImm(opAdd, r, n)
	case isImmediate(-n):
		return s.withImm(opSub, r, -n)
	case n < 0 && -n <= 0xffff:
		return s.alu(opSub, r, s.constant(-n))
	default:
		return s.alu(opAdd, r, s.constant(n))
	}
}

// logic applies opAnd, opOrr or opEor to a constant.
func (s *selector) logic(op mir.Op, r mir.Reg, n uint32) mir.Reg {
	switch {
	case op == opAnd && n != 0 && n&(n+1) == 0:
		return s.MoveField(wordBytes, r, risc.Field{Width: uint8(bits.Len32(n))})
	case isImmediate(int32(n)):
		return s.withImm(op, r, int32(n))
	case op == opAnd && isImmediate(int32(^n)):
		return s.withImm(opBic, r, int32(^n))
	}
	return s.alu(op, r, s.constant(int32(n)))
}

// And implements lower.Values.
func (s *selector) And(_ uint8, r mir.Reg, mask int32) mir.Reg {
	return s.logic(opAnd, r, uint32(mask))
}

func (s *selector) multiply(r mir.Reg, by uint32) mir.Reg {
	switch {
	case bits.OnesCount32(by) == 1:
		return s.MoveField(wordBytes, r, risc.LeftBy(uint8(bits.TrailingZeros32(by)), wordBytes))
	case bits.OnesCount32(by-1) == 1:
		return s.withShifted(opAdd, r, r, shiftLeft, uint8(bits.TrailingZeros32(by-1)))
	case bits.OnesCount32(by+1) == 1:
		return s.withShifted(opRsb, r, r, shiftLeft, uint8(bits.TrailingZeros32(by+1)))
	}
	return s.alu(opMul, r, s.constant(int32(by)))
}

// MoveField implements risc.Arithmetic.
func (s *selector) MoveField(_ uint8, r mir.Reg, f risc.Field) mir.Reg {
	if f.Width == 32 {
		return r
	}
	in := s.Operation(mir.Integer, opMov, wordBytes, 0, 0)
	setField(in, r, f)
	return in.Def
}

// isOneInstruction reports whether a field is a shift, or ends up lowest.
func isOneInstruction(f risc.Field) bool { return f.To == 0 || f.IsShiftLeft(wordBytes) }

// setField makes an instruction move such a field.
func setField(in *mir.Inst, source mir.Reg, f risc.Field) {
	signed := int32(0)
	if f.Signed {
		signed = 1
	}
	in.Op, in.Use = opMov, [3]mir.Reg{1: source}
	switch {
	case f.To != 0:
		in.Scale = f.To
		in.SetImm(shiftLeft)
	case f.IsShiftRight(wordBytes):
		in.Scale = f.From
		in.SetImm(shiftRight + signed)
	default:
		in.Op, in.Use = opUbfx+mir.Op(signed), [3]mir.Reg{source}
		in.Scale = f.Width
		in.SetImm(int32(f.From))
	}
}

// fieldOf is the inverse of setField. The source is zero if the instruction moves no field.
func fieldOf(in *mir.Inst) (source mir.Reg, f risc.Field) {
	switch {
	case in.Op == opUbfx || in.Op == opSbfx:
		return in.Use[0], risc.Field{From: uint8(in.Imm()), Width: in.Scale, Signed: in.Op == opSbfx}
	case in.Op != opMov || in.Imm() == rotateRight:
		return 0, f
	case in.Imm() == shiftLeft:
		return in.Use[1], risc.LeftBy(in.Scale, wordBytes)
	}
	return in.Use[1], risc.Field{From: in.Scale, Width: 32 - in.Scale, Signed: in.Imm() == shiftRightSigned}
}

func (s *selector) rotate(in *ir.Inst) mir.Reg {
	a := s.Reg(in.A)
	if n, isConstant := s.ConstantRotation(in); isConstant {
		if n == 0 {
			return a
		}
		return s.withShifted(opMov, 0, a, rotateRight, uint8(n))
	}
	count := s.ShiftCount(in.B, 32)
	if in.Op == ir.RotateLeft {
		count = s.withImm(opRsb, count, 0)
	}
	return s.alu(opRor, a, count)
}
