package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// floatVariant is the distance from an operation's ss form to the one for a type.
func floatVariant(t ir.Type) mir.Op {
	variant := mir.Op(t.Bits() / 64)
	if t.IsVector() {
		return variant + 2
	}
	return variant
}

func (s *selector) floatOperation(in *ir.Inst) mir.Reg {
	t := in.Type
	a := s.Reg(in.A)
	var op mir.Op
	b := a
	switch {
	case t == ir.F80:
		return s.x87Operation(in, a)
	case in.Op == ir.FNeg || in.Op == ir.FAbs:
		op, b = s.signMask(in)
	case in.Op == ir.Sqrt:
		op = opSqrtss + floatVariant(t)
		if t.IsVector() {
			a = 0 // only the scalar forms are tied
		}
	default:
		op = [...]mir.Op{opAddss, opSubss, opMulss, opDivss, opMinss, opMaxss}[in.Op-ir.FAdd] + floatVariant(t)
		b = s.Reg(in.B)
	}
	return s.twoOperands(lower.ClassOf(t), op, vectorSize(t), a, b)
}

func (s *selector) twoOperands(class mir.RegClass, op mir.Op, size uint8, a, b mir.Reg) mir.Reg {
	in := s.AddDef(class, op, size)
	in.Use[0], in.Use[1] = a, b
	return in.Def
}

// fusedMultiplyAdd takes negated operands as they were, since there is an instruction for each choice of signs.
func (s *selector) fusedMultiplyAdd(in *ir.Inst) mir.Reg {
	const negatesAddend, negatesProduct = opVfmsub231ss - opVfmadd231ss, opVfnmadd231ss - opVfmadd231ss
	var signs mir.Op
	operand := func(v ir.Value, negation mir.Op) mir.Reg {
		if def := &s.F.Insts[v]; def.Op == ir.FNeg && s.IsInEBB(v) {
			signs ^= negation
			v = def.A
		}
		return s.Reg(v)
	}
	operands := [...]mir.Reg{operand(in.C, negatesAddend), operand(in.B, negatesProduct), operand(in.A, negatesProduct)}
	op := opVfmadd231ss + signs + floatVariant(in.Type)
	return s.EmitDef(lower.ClassOf(in.Type), mir.Inst{Op: op, Size: vectorSize(in.Type), Use: operands})
}

// The immediates of roundss and vcvtps2ph.
const (
	toNearest, downward, upward, towardZero = 0, 1, 2, 3
	byCurrentMode                           = 4
	withoutInexact                          = 8
)

var roundings = [...]int32{
	ir.Floor: downward | withoutInexact, ir.Ceil: upward | withoutInexact, ir.RoundToZero: towardZero | withoutInexact,
	ir.RoundEven: toNearest | withoutInexact, ir.Rint: byCurrentMode, ir.NearbyInt: byCurrentMode | withoutInexact,
}

// round rounds a float, or each lane, to an integer.
func (s *selector) round(in *ir.Inst) mir.Reg {
	a := s.Reg(in.A)
	out := s.AddDef(lower.ClassOf(in.Type), opRoundss+floatVariant(in.Type), vectorSize(in.Type))
	out.Use[1] = a
	if !in.Type.IsVector() {
		out.Use[0] = a
	}
	out.SetImm(roundings[in.Op])
	return out.Def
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
	var whole [wideBytes]byte
	image := whole[:max(halfBytes, vectorSize(in.Type))]
	laneBytes := in.Type.Element().Bytes()
	for i := laneBytes - 1; i < len(image); i += laneBytes {
		image[i] = 0x80
	}
	if in.Op == ir.FNeg {
		return opXorps, s.vectorConstant(image)
	}
	for i := range image {
		image[i] = ^image[i]
	}
	return opAndps, s.vectorConstant(image)
}

func (s *selector) convertFloat(in *ir.Inst) mir.Reg {
	from, to := s.F.TypeOf(in.A), in.Type
	a := s.Reg(in.A)
	switch {
	case in.Op == ir.FPTrunc && to.Bits() == 16:
		narrow := s.AddDef(lower.ClassOf(to), opVcvtps2ph, vectorSize(from))
		narrow.Use[0] = a
		narrow.SetImm(byCurrentMode)
		return narrow.Def
	case to.IsVector() || from == ir.F16:
		size := max(vectorSize(from), vectorSize(to))
		return s.EmitDef(lower.ClassOf(to), mir.Inst{Op: vectorConversion(from, to), Size: size, Use: [3]mir.Reg{1: a}})
	case from == ir.F80 && to.IsInt():
		return s.truncateX87(a, to)
	case from == ir.F80 || to == ir.F80:
		return s.fromX87(s.toX87(a, from), to)
	case to.IsInt():
		return s.alu(opCvttss2si+floatVariant(from), lower.SizeOf(to), 0, a)
	}
	// These write only part of their register, so clearing it first breaks a false dependency.
	cleared := s.AddDef(mir.Float, opClear, 0).Def
	op := opCvtsi2ss + floatVariant(to)
	if from.IsFloat() {
		op = opCvtss2sd + floatVariant(from)
	}
	return s.twoOperands(mir.Float, op, lower.SizeOf(from), cleared, a)
}

func vectorConversion(from, to ir.Type) mir.Op {
	switch [2]ir.Type{from.Element(), to.Element()} {
	case [2]ir.Type{ir.I32, ir.F32}:
		return opCvtdq2ps
	case [2]ir.Type{ir.I32, ir.F64}:
		return opCvtdq2pd
	case [2]ir.Type{ir.F32, ir.I32}:
		return opCvttps2dq
	case [2]ir.Type{ir.F64, ir.I32}:
		return opCvttpd2dq
	case [2]ir.Type{ir.F32, ir.F64}:
		return opCvtps2pd
	case [2]ir.Type{ir.F64, ir.F32}:
		return opCvtpd2ps
	}
	return opVcvtph2ps
}
