package arm32

import (
	"encoding/binary"
	"math"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/risc"
)

// floatOps has the instruction for each operation on floats.
var floatOps = [...]mir.Op{
	ir.FAdd: opFadd, ir.FSub: opFsub, ir.FMul: opFmul, ir.FDiv: opFdiv, ir.FNeg: opFneg, ir.FAbs: opFabs,
	ir.Sqrt: opFsqrt, ir.FPToSI: opToSigned, ir.FPToUI: opToUnsigned, ir.SIToFP: opFromSigned,
	ir.UIToFP: opFromUnsigned, ir.FPTrunc: opToSingle, ir.FPExt: opToDouble,
}

// FloatOperation implements risc.Operations.
func (s *selector) FloatOperation(in *ir.Inst) mir.Reg {
	a, size := s.Reg(in.A), lower.SizeOf(in.Type)
	switch {
	case in.Op == ir.FMulAdd:
		return s.Ternary(mir.Float, opFma, size, s.Reg(in.C), a, s.Reg(in.B))
	case in.Op.IsUnary():
		return s.OnFloats(floatOps[in.Op], size, a, 0)
	}
	return s.OnFloats(floatOps[in.Op], size, a, s.Reg(in.B))
}

// ConvertFloat implements risc.Operations.
func (s *selector) ConvertFloat(in *ir.Inst) mir.Reg {
	op, a := floatOps[in.Op], s.Reg(in.A)
	switch in.Op {
	case ir.FPToSI, ir.FPToUI:
		return s.WordOf(s.OnFloats(op, lower.SizeOf(s.F.TypeOf(in.A)), a, 0), 0)
	case ir.SIToFP, ir.UIToFP:
		a = s.ToVector(mir.Float, wordBytes, a)
	}
	return s.OnFloats(op, lower.SizeOf(in.Type), a, 0)
}

// TestNegativeOrNaN implements risc.Arithmetic.
func (s *selector) TestNegativeOrNaN(size uint8, r mir.Reg) condition {
	s.Effect(opFcmpZero, size, r, 0)
	return nzcv.For[ir.FULT]
}

// expandFloat is the value of an immediate, which has a sign, three bits of exponent and four of fraction.
func expandFloat(imm int32) float64 {
	magnitude := math.Ldexp(float64(16+imm&15), int(imm>>4&7^4)-7)
	if imm >= 0x80 {
		return -magnitude
	}
	return magnitude
}

// floatImmediate is the inverse of expandFloat, where there is one.
func floatImmediate(value float64) (imm int32, ok bool) {
	image := math.Float64bits(value)
	imm = int32(image>>56&0x80 | image>>48&0x7f)
	return imm, expandFloat(imm) == value
}

// FloatConstant implements risc.Constants.
func (s *selector) FloatConstant(image uint64, size uint8) mir.Reg {
	value := math.Float64frombits(image)
	if size == wordBytes {
		value = float64(math.Float32frombits(uint32(image)))
	}
	if imm, ok := floatImmediate(value); ok {
		return s.Constant(mir.Float, opFmovImm, size, imm).Def
	}
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], image)
	in := s.Constant(mir.Float, risc.Literal, size, 0)
	in.SetDisp(s.PoolConstant(bytes[:]))
	return in.Def
}

// ToVector implements risc.Arithmetic.
func (s *selector) ToVector(class mir.RegClass, _ uint8, r mir.Reg) mir.Reg {
	return s.Operation(class, opFromWord, wordBytes, r, 0).Def
}

// FromVector implements risc.Arithmetic.
func (s *selector) FromVector(_ uint8, r mir.Reg) mir.Reg { return s.WordOf(r, 0) }

// WordOf implements risc.Doubles.
func (s *selector) WordOf(double mir.Reg, index int) mir.Reg {
	return s.alu(opLowWord+mir.Op(index), double, 0)
}

// JoinWords implements risc.Doubles.
func (s *selector) JoinWords(low, high mir.Reg) mir.Reg { return s.OnFloats(opJoinWords, 8, low, high) }
