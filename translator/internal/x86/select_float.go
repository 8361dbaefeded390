package x86

import (
	"example.com/sz/translator/internal/ir"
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
	t, a := in.Type, s.reg(in.A)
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
			a = 0
		}
	default:
		op, b = [...]mir.Op{opAddss, opSubss, opMulss, opDivss, opMinss, opMaxss}[in.Op-ir.FAdd]+floatVariant(t), s.reg(in.B)
	}
	return s.define(classOf(t), mir.Inst{Op: op, Use: [3]mir.Reg{a, b}})
}

// isSquareRoot knows the C library's function, which stays a call in the IR because it may set errno.
func (s *selector) isSquareRoot(call *ir.Inst) bool {
	if call.Type != ir.F32 && call.Type != ir.F64 || call.ListLen() != 1 || s.f.TypeOf(s.f.List(call)[0]) != call.Type {
		return false
	}
	return s.f.LibraryCallee(call) == [...]string{"sqrtf", "sqrt"}[floatVariant(call.Type)]
}

// squareRoot calls the library only for a negative number or a NaN.
func (s *selector) squareRoot(v ir.Value, call ir.Inst) {
	x, variant := s.reg(s.f.List(&call)[0]), floatVariant(call.Type)
	result, unusual, joined := s.out.NewReg(mir.Float), s.out.NewLabel(), s.out.NewLabel()
	s.setFlags(opUcomiss+variant, 0, x, s.zero(mir.Float))
	s.branchIf(ifBelow, unusual).SetOdds(1 | mir.Explicit)
	s.endArm(result, s.define(mir.Float, mir.Inst{Op: opSqrtss + variant, Use: [3]mir.Reg{x, x}}), joined, unusual)
	call.Flags &^= ir.Tail
	s.plainCall(v, &call)
	s.endArm(result, s.regs[v], joined, joined)
	s.regs[v] = result
}

// signMask gives the operation and the constant that flip or clear the sign bits.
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

func (s *selector) x87Operation(in *ir.Inst, a mir.Reg) mir.Reg {
	op := opFsqrt
	s.pushX87(a, ir.F80)
	if in.Op != ir.Sqrt {
		s.pushX87(s.reg(in.B), ir.F80)
		op = opFadd + mir.Op(in.Op-ir.FAdd)
	}
	s.emit(mir.Inst{Op: op})
	return s.popX87(ir.F80)
}

// scratchMemory is 32 bytes for use within the code of one instruction.
func (s *selector) scratchMemory() address {
	if s.scratchSlot == 0 {
		s.scratchSlot = s.out.NewSlot(32, 16) + 1
	}
	return atSlot(s.scratchSlot - 1)
}

// x87Variant is the distance from flds or fstps to the form for a type.
func x87Variant(t ir.Type) mir.Op {
	switch t {
	case ir.F80:
		return 2
	case ir.I32:
		return 3
	case ir.I64:
		return 4
	}
	return floatVariant(t)
}

func (s *selector) pushX87(r mir.Reg, t ir.Type) {
	if t == ir.F80 {
		s.storeReg(ir.V2I64, r, s.scratchMemory())
	} else {
		s.storeReg(t, r, s.scratchMemory())
	}
	s.emit(s.scratchMemory().into(opFlds+x87Variant(t), 0))
}

func (s *selector) popX87(t ir.Type) mir.Reg {
	s.emit(s.scratchMemory().into(opFstps+x87Variant(t), 0))
	return s.load(t, s.scratchMemory(), false)
}

func (s *selector) convertFloat(in *ir.Inst) mir.Reg {
	from, to, a := s.f.TypeOf(in.A), in.Type, s.reg(in.A)
	switch {
	case to.IsVector():
		return s.sse(vectorConversion(from, to), 0, a)
	case from == ir.F80 && to.IsInt():
		return s.truncateX87(a, to)
	case from == ir.F80 || to == ir.F80:
		s.pushX87(a, from)
		return s.popX87(to)
	case to.IsInt():
		return s.apply(opCvttss2si+floatVariant(from), sizeOf(to), 0, a)
	}
	// These write only part of their register, so clearing it first cuts a false dependency.
	convert := mir.Inst{Op: opCvtsi2ss + floatVariant(to), Size: sizeOf(from), Use: [3]mir.Reg{s.define(mir.Float, mir.Inst{Op: opClear}), a}}
	if from.IsFloat() {
		convert.Op = opCvtss2sd + floatVariant(from)
	}
	return s.define(mir.Float, convert)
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

// x87Control stores the x87's control word, and gives its place and its value.
func (s *selector) x87Control() (address, mir.Reg) {
	saved := s.scratchMemory().plus(16)
	s.emit(saved.into(opFnstcw, 0))
	return saved, s.load(ir.I16, saved, false)
}

// truncateX87 converts to an integer, with the rounding mode set to "towards zero" meanwhile.
func (s *selector) truncateX87(a mir.Reg, to ir.Type) mir.Reg {
	const towardsZero = 0xc00
	s.pushX87(a, ir.F80)
	saved, control := s.x87Control()
	s.storeReg(ir.I16, s.applyImm(opOrImm, 4, control, towardsZero), saved.plus(2))
	s.emit(saved.plus(2).into(opFldcw, 0))
	result := s.popX87(to)
	s.emit(saved.into(opFldcw, 0))
	return result
}

// roundingMode maps the x87's two bits to C's FLT_ROUNDS, through a table in a constant.
func (s *selector) roundingMode() mir.Reg {
	const table = 1 | 3<<2 | 2<<4 | 0<<6
	_, control := s.x87Control()
	position := s.applyImm(opAndImm, 4, s.applyImm(opShrImm, 4, control, 9), 6)
	return s.applyImm(opAndImm, 4, s.shiftBy(opShr, 4, s.integer(table), position), 3)
}
