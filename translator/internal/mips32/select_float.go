package mips32

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// floatOps has the instruction for each operation on floats.
var floatOps = [...]mir.Op{
	ir.FAdd: opFadd, ir.FSub: opFsub, ir.FMul: opFmul, ir.FDiv: opFdiv, ir.FNeg: opFneg, ir.Sqrt: opFsqrt,
}

// FloatOperation implements risc.Operations.
func (s *selector) FloatOperation(in *ir.Inst) mir.Reg {
	const allButSign = 1<<31 - 1
	a, size := s.Reg(in.A), lower.SizeOf(in.Type)
	switch {
	// The machine's own abs is arithmetic, and may leave the sign of a NaN.
	case in.Op == ir.FAbs && size == 8:
		return s.OnFloats(opMthc1, size, a, s.And(wordBytes, s.WordOf(a, 1), allButSign))
	case in.Op == ir.FAbs:
		return s.ToVector(mir.Float, size, s.And(wordBytes, s.WordOf(a, 0), allButSign))
	case in.Op.IsUnary():
		return s.OnFloats(floatOps[in.Op], size, a, 0)
	}
	return s.OnFloats(floatOps[in.Op], size, a, s.Reg(in.B))
}

// compareFloats sets the flag, and returns the condition under which an FCmp holds. No instruction tests for "greater",
// so a predicate that includes it becomes the opposite one.
func (s *selector) compareFloats(in *ir.Inst) condition {
	p, c := in.Pred(), ifTrue
	if p&ir.FOGT != 0 {
		p, c = p.Inverse(), ifFalse
	}
	bits := p&ir.FUNO>>3 | p&ir.FOEQ<<1 | p&ir.FOLT
	s.Effect(opFcmp, lower.SizeOf(s.F.TypeOf(in.A)), s.Reg(in.A), s.Reg(in.B)).SetImm(int32(bits))
	return c
}

// ConvertFloat implements risc.Operations.
func (s *selector) ConvertFloat(in *ir.Inst) mir.Reg {
	a, size := s.Reg(in.A), lower.SizeOf(in.Type)
	switch in.Op {
	case ir.FPToSI:
		return s.WordOf(s.OnFloats(opTruncate, lower.SizeOf(s.F.TypeOf(in.A)), a, 0), 0)
	case ir.SIToFP:
		return s.OnFloats(opWordToSingle+mir.Op(size/8), size, s.ToVector(mir.Float, wordBytes, a), 0)
	}
	return s.OnFloats(opToSingle+mir.Op(size/8), size, a, 0)
}

// TestNegativeOrNaN implements risc.Arithmetic.
func (s *selector) TestNegativeOrNaN(size uint8, r mir.Reg) condition {
	const unorderedOrLess = 5
	s.Effect(opFcmp, size, r, s.FloatConstant(0, size)).SetImm(unorderedOrLess)
	return ifTrue
}

// FloatConstant implements risc.Constants.
func (s *selector) FloatConstant(image uint64, size uint8) mir.Reg {
	in := s.Constant(mir.Float, opFloatConstant, size, 0)
	in.SetImm64(int64(image))
	return in.Def
}

// VectorConstant implements risc.Constants. The legalizer leaves none.
func (*selector) VectorConstant([16]byte) mir.Reg {
	ir.FailInternal("a vector, on MIPS")
	return 0
}

// ToVector implements risc.Arithmetic.
func (s *selector) ToVector(class mir.RegClass, _ uint8, r mir.Reg) mir.Reg {
	return s.Operation(class, opMtc1, wordBytes, r, 0).Def
}

// FromVector implements risc.Arithmetic.
func (s *selector) FromVector(_ uint8, r mir.Reg) mir.Reg { return s.WordOf(r, 0) }

// WordOf implements risc.Doubles.
func (s *selector) WordOf(double mir.Reg, index int) mir.Reg {
	return s.alu(opMfc1+mir.Op(index), double, 0)
}

// JoinWords implements risc.Doubles.
func (s *selector) JoinWords(low, high mir.Reg) mir.Reg {
	return s.OnFloats(opMthc1, 8, s.ToVector(mir.Float, wordBytes, low), high)
}
