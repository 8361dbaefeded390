package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/nzcv"
	"example.com/sz/translator/internal/risc"
)

// onLanes is the variant for vectors of an operation on scalar floats.
func onLanes(op mir.Op) mir.Op { return op + 1 }

// FloatOperation implements risc.Operations.
func (s *selector) FloatOperation(in *ir.Inst) mir.Reg {
	op, size := floatOps[in.Op], risc.LaneBytes(in.Type)
	if op == opFmadd {
		return s.multiplyAdd(in)
	}
	if op == opFmul && in.Type.IsVector() {
		return s.multiplyLanes(opFmulLanes, size, 0, in.A, in.B)
	}
	a, b := s.Reg(in.A), mir.Reg(0)
	if encodings[op].form == twoFloats {
		b = s.Reg(in.B)
	}
	if in.Type.IsVector() {
		return s.Lanes(onLanes(op), size, a, b)
	}
	return s.OnFloats(op, size, a, b)
}

// multiplyAdd subtracts where an operand is negated.
func (s *selector) multiplyAdd(in *ir.Inst) mir.Reg {
	op, addend := opFmadd, in.C
	a, b := in.A, in.B
	if s.Negated(b) != 0 {
		a, b = b, a
	}
	switch {
	case s.Negated(a) != 0:
		op, a = opFmsub, s.Negated(a)
	case s.Negated(addend) != 0 && !in.Type.IsVector():
		op, addend = opFnmsub, s.Negated(addend)
	}
	if in.Type.IsVector() {
		return s.multiplyLanes(onLanes(op), risc.LaneBytes(in.Type), s.Reg(addend), a, b)
	}
	return s.Ternary(mir.Float, op, risc.LaneBytes(in.Type), s.Reg(a), s.Reg(b), s.Reg(addend))
}

// multiplyLanes is a product of vectors, which is accumulated if there is an addend. A factor that repeats one lane
// is read straight from that lane.
func (s *selector) multiplyLanes(op mir.Op, size uint8, addend mir.Reg, a, b ir.Value) mir.Reg {
	source, lane := s.RepeatedLane(b)
	if source == 0 {
		source, lane = s.RepeatedLane(a)
		if source != 0 {
			a = b
		}
	}
	in := mir.Inst{Op: op, Size: size}
	if source != 0 {
		in.Op = [...]mir.Op{opFmulLanes: opFmulByLane, opFmla: opFmlaByLane, opFmls: opFmlsByLane}[op]
		in.SetImm(lane)
		b = source
	}
	in.Use = [3]mir.Reg{s.Reg(a), s.Reg(b)}
	if addend != 0 {
		in.Use = [3]mir.Reg{addend, in.Use[0], in.Use[1]}
	}
	return s.EmitDef(mir.Vector, in)
}

// TestNegativeOrNaN implements risc.Arithmetic.
func (s *selector) TestNegativeOrNaN(size uint8, r mir.Reg) condition {
	s.Effect(opFcmpZero, size, r, 0)
	return nzcv.For[ir.FULT]
}

// ConvertFloat implements risc.Operations.
func (s *selector) ConvertFloat(in *ir.Inst) mir.Reg {
	from, to := risc.LaneBytes(s.F.TypeOf(in.A)), risc.LaneBytes(in.Type)
	a := s.Reg(in.A)
	switch {
	case in.Type.IsVector():
		return s.convertLanes(in.Op, from, to, a)
	case in.Op >= ir.FPTrunc:
		return s.WithImm(mir.Float, opFcvt, from, a, 0, int32(to))
	case in.Type.IsInt():
		return s.WithImm(mir.Integer, conversionOps[in.Op], from, a, 0, int32(to))
	}
	return s.WithImm(mir.Float, conversionOps[in.Op], to, a, 0, int32(from))
}

// convertLanes uses only the low half of the vector with the narrower lanes, if they differ.
func (s *selector) convertLanes(op ir.Op, from, to uint8, a mir.Reg) mir.Reg {
	switch {
	case op == ir.FPTrunc:
		return s.Lanes(opFcvtn, to, a, 0)
	case op == ir.FPExt:
		return s.Lanes(opFcvtl, from, a, 0)
	case from < to:
		a = s.Lanes(risc.WithSign(opUshll, op == ir.SIToFP), from, a, 0)
	}
	converted := s.Lanes(onLanes(conversionOps[op]), max(from, to), a, 0)
	if from > to {
		return s.Lanes(opXtn, to, converted, 0)
	}
	return converted
}
