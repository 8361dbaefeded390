package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// floatVariant is the distance from an operation's ss form to the one for a type.
func floatVariant(t ir.Type) mir.Op {
	switch t {
	case ir.F32:
		return 0
	case ir.F64:
		return 1
	case ir.V4F32:
		return 2
	}
	return 3
}

func (s *selector) floatOperation(in *ir.Inst) mir.Reg {
	t := in.Type
	a := s.Reg(in.A)
	var op mir.Op
	b := a
	switch {
	case in.Op == ir.FNeg || in.Op == ir.FAbs:
		op, b = s.signMask(in)
	case t == ir.F80:
		return s.x87Operation(in, a)
	case in.Op == ir.Sqrt:
		op = opSqrtss + floatVariant(t)
		if t.IsVector() {
			a = 0 // only the scalar forms are tied
		}
	default:
		op = [...]mir.Op{opAddss, opSubss, opMulss, opDivss, opMinss, opMaxss}[in.Op-ir.FAdd] + floatVariant(t)
		b = s.Reg(in.B)
	}
	return s.EmitDef(lower.ClassOf(t), mir.Inst{Op: op, Use: [3]mir.Reg{a, b}})
}

// squareRoot uses the instruction, and calls the library only for a negative number or a NaN.
func (s *selector) squareRoot(v ir.Value, call ir.Inst) {
	x := s.Reg(s.F.List(&call)[0])
	variant := floatVariant(call.Type)
	s.setFlags(opUcomiss+variant, 0, x, s.zero(mir.Float))
	root := func() mir.Reg { return s.EmitDef(mir.Float, mir.Inst{Op: opSqrtss + variant, Use: [3]mir.Reg{x, x}}) }
	call.Flags &^= ir.Tail
	s.CallRarely(v, onFlags(ifBelow), root, func() { s.plainCall(v, &call) })
}

// signMask returns the operation and the constant that flip the sign bits for FNeg, or clear them for FAbs.
func (s *selector) signMask(in *ir.Inst) (mir.Op, mir.Reg) {
	var image [16]byte
	laneBytes := in.Type.Element().Bytes()
	for i := laneBytes - 1; i < len(image); i += laneBytes {
		image[i] = 0x80
	}
	if in.Op == ir.FNeg {
		return opXorps, s.vectorConstant(image[:])
	}
	for i := range image {
		image[i] = ^image[i]
	}
	return opAndps, s.vectorConstant(image[:])
}

func (s *selector) convertFloat(in *ir.Inst) mir.Reg {
	from, to := s.F.TypeOf(in.A), in.Type
	a := s.Reg(in.A)
	switch {
	case to.IsVector():
		return s.sse(vectorConversion(from, to), 0, a)
	case from == ir.F80 && to.IsInt():
		return s.truncateX87(a, to)
	case from == ir.F80 || to == ir.F80:
		s.pushX87(a, from)
		return s.popX87(to)
	case to.IsInt():
		return s.alu(opCvttss2si+floatVariant(from), lower.SizeOf(to), 0, a)
	}
	// These write only part of their register, so clearing it first breaks a false dependency.
	cleared := s.EmitDef(mir.Float, mir.Inst{Op: opClear})
	convert := mir.Inst{Op: opCvtsi2ss + floatVariant(to), Size: lower.SizeOf(from), Use: [3]mir.Reg{cleared, a}}
	if from.IsFloat() {
		convert.Op = opCvtss2sd + floatVariant(from)
	}
	return s.EmitDef(mir.Float, convert)
}

func vectorConversion(from, to ir.Type) mir.Op {
	switch [2]ir.Type{from, to} {
	case [2]ir.Type{ir.V4I32, ir.V4F32}:
		return opCvtdq2ps
	case [2]ir.Type{ir.V4I32, ir.V2F64}:
		return opCvtdq2pd
	case [2]ir.Type{ir.V4F32, ir.V4I32}:
		return opCvttps2dq
	case [2]ir.Type{ir.V2F64, ir.V4I32}:
		return opCvttpd2dq
	case [2]ir.Type{ir.V4F32, ir.V2F64}:
		return opCvtps2pd
	}
	return opCvtpd2ps
}
