package mips32

import (
	"math/bits"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// intOps has the instruction for each operation on two registers.
var intOps = [...]mir.Op{
	ir.Add: opAddu, ir.Sub: opSubu, ir.Mul: opMul, ir.And: opAnd, ir.Or: opOr, ir.Xor: opXor,
	ir.Shl: opSllv, ir.LShr: opSrlv, ir.AShr: opSrav,
	ir.UDiv: opDivu, ir.SDiv: opDiv, ir.URem: opDivu, ir.SRem: opDiv, ir.UMulHigh: opMultu, ir.SMulHigh: opMult,
}

// Compute implements risc.Operations.
func (s *selector) Compute(in *ir.Inst) mir.Reg {
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return s.arithmetic(in)
	case ir.Shl, ir.LShr, ir.AShr:
		return s.Shift(intOps[in.Op], in)
	case ir.RotateLeft, ir.RotateRight:
		return s.rotate(in)
	case ir.UDiv, ir.SDiv:
		return s.throughHiAndLo(opLow, in)
	case ir.URem, ir.SRem, ir.UMulHigh, ir.SMulHigh:
		return s.throughHiAndLo(opHigh, in)
	case ir.LeadingZeros:
		return s.alu(opClz, s.Reg(in.A), 0)
	case ir.TrailingZeros:
		// This counts the ones of a mask of those zeros.
		a := s.Reg(in.A)
		mask := s.alu(opAnd, s.alu(opNor, a, zeroReg), s.withImm(opAddiu, a, -1))
		return s.alu(opSubu, s.constant(32), s.alu(opClz, mask, 0))
	case ir.ByteSwap:
		return s.withImm(opRotr, s.alu(opWsbh, s.Reg(in.A), 0), 16)
	}
	ir.FailInternal("no instruction for %v of %v", in.Op, in.Type)
	return 0
}

func (s *selector) throughHiAndLo(half mir.Op, in *ir.Inst) mir.Reg {
	out := s.Operation(mir.Integer, half, wordBytes, s.Reg(in.A), s.Reg(in.B))
	out.SetWrapped(intOps[in.Op])
	return out.Def
}

func (s *selector) arithmetic(in *ir.Inst) mir.Reg {
	op := intOps[in.Op]
	a, b := in.A, in.B
	if s.F.Insts[a].Op == ir.Const && in.Op != ir.Sub {
		a, b = b, a
	}
	switch constant := &s.F.Insts[b]; {
	case constant.Op != ir.Const:
		return s.alu(op, s.regOrZero(a), s.Reg(b))
	case op == opAddu:
		return s.AddConstant(wordBytes, s.Reg(a), constant.Signed())
	case op == opSubu:
		return s.AddConstant(wordBytes, s.Reg(a), -constant.Signed())
	case op == opMul:
		return s.multiply(s.Reg(a), constant.Bits())
	case op == opXor && in.Type == ir.I32 && constant.Signed() == -1:
		return s.alu(opNor, s.Reg(a), zeroReg)
	default:
		return s.logic(op, s.Reg(a), constant.Bits32())
	}
}

// AddConstant implements risc.Arithmetic.
func (s *selector) AddConstant(_ uint8, r mir.Reg, n int64) mir.Reg {
	switch n := int32(n); {
	case n == 0:
		return r
	case fitsSigned(n):
		return s.withImm(opAddiu, r, n)
	default:
		return s.alu(opAddu, r, s.constant(n))
	}
}

// logic applies opAnd, opOr or opXor to a constant.
func (s *selector) logic(op mir.Op, r mir.Reg, n uint32) mir.Reg {
	switch {
	case op == opAnd && n != 0 && n&(n+1) == 0:
		return s.MoveField(wordBytes, r, risc.Field{Width: uint8(bits.Len32(n))})
	case fitsUnsigned(int32(n)):
		return s.withImm(opAndi+op-opAnd, r, int32(n))
	}
	return s.alu(op, r, s.constant(int32(n)))
}

// And implements lower.Values.
func (s *selector) And(_ uint8, r mir.Reg, mask int32) mir.Reg {
	return s.logic(opAnd, r, uint32(mask))
}

func (s *selector) multiply(r mir.Reg, by uint64) mir.Reg {
	switch {
	case ir.IsPow2(by):
		return s.shiftLeft(r, uint8(bits.TrailingZeros64(by)))
	case by != 0 && ir.IsPow2(by-1):
		return s.alu(opAddu, s.shiftLeft(r, uint8(bits.TrailingZeros64(by-1))), r)
	}
	return s.alu(opMul, r, s.constant(int32(by)))
}

func (s *selector) shiftLeft(r mir.Reg, n uint8) mir.Reg {
	return s.MoveField(wordBytes, r, risc.LeftBy(n, wordBytes))
}

// MoveField implements risc.Arithmetic.
func (s *selector) MoveField(_ uint8, r mir.Reg, f risc.Field) mir.Reg {
	if f.Width == 32 {
		return r
	}
	in := s.Operation(mir.Integer, opField, wordBytes, r, 0)
	setField(in, f)
	return in.Def
}

func (s *selector) rotate(in *ir.Inst) mir.Reg {
	a := s.Reg(in.A)
	if n, isConstant := s.ConstantRotation(in); isConstant {
		return s.withImm(opRotr, a, n)
	}
	count := s.ShiftCount(in.B, 32)
	if in.Op == ir.RotateLeft {
		count = s.alu(opSubu, zeroReg, count)
	}
	return s.alu(opRotrv, a, count)
}
