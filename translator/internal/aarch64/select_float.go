package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// floatOps maps an IR operation to its instruction on scalars.
var floatOps = [...]mir.Op{
	ir.FAdd: opFadd, ir.FSub: opFsub, ir.FMul: opFmul, ir.FDiv: opFdiv, ir.FMulAdd: opFmadd,
	ir.FNeg: opFneg, ir.FAbs: opFabs, ir.Sqrt: opFsqrt,
	ir.FMinNum: opFminnm, ir.FMaxNum: opFmaxnm, ir.FMinimum: opFmin, ir.FMaximum: opFmax,
	ir.Floor: opFrintm, ir.Ceil: opFrintp, ir.RoundToZero: opFrintz, ir.Round: opFrinta,
	ir.RoundEven: opFrintn, ir.Rint: opFrintx, ir.NearbyInt: opFrinti,
}

// onLanes is the variant for vectors of an operation on scalar floats.
func onLanes(op mir.Op) mir.Op { return op + 1 }

func (s *selector) floatOperation(in *ir.Inst) mir.Reg {
	op, size := floatOps[in.Op], laneBytes(in.Type)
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
		return s.lanes(onLanes(op), size, a, b)
	}
	return s.operation(mir.Float, op, size, a, b).Def
}

// multiplyAdd subtracts where an operand is negated.
func (s *selector) multiplyAdd(in *ir.Inst) mir.Reg {
	isNegated := func(v ir.Value) bool { return s.F.Insts[v].Op == ir.FNeg && s.IsInEBB(v) }
	op, addend := opFmadd, in.C
	a, b := in.A, in.B
	if isNegated(b) {
		a, b = b, a
	}
	switch {
	case isNegated(a):
		op, a = opFmsub, s.F.Insts[a].A
	case isNegated(addend) && !in.Type.IsVector():
		op, addend = opFnmsub, s.F.Insts[addend].A
	}
	if in.Type.IsVector() {
		return s.multiplyLanes(onLanes(op), laneBytes(in.Type), s.Reg(addend), a, b)
	}
	return s.ternary(mir.Float, op, laneBytes(in.Type), s.Reg(a), s.Reg(b), s.Reg(addend))
}

// multiplyLanes is a product of vectors, which is accumulated if there is an addend. A factor that repeats one lane
// is read straight from that lane.
func (s *selector) multiplyLanes(op mir.Op, size uint8, addend mir.Reg, a, b ir.Value) mir.Reg {
	source, lane := s.repeatedLane(b)
	if source == 0 {
		source, lane = s.repeatedLane(a)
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

// repeatedLane matches a shuffle in the current EBB that repeats one lane, of a vector or a scalar. The source is zero
// for anything else.
func (s *selector) repeatedLane(v ir.Value) (source ir.Value, lane int32) {
	in := &s.F.Insts[v]
	if in.Op != ir.Shuffle || !s.IsInEBB(v) {
		return 0, 0
	}
	m, source, _ := s.MaskOf(in)
	pick := int(m.Lanes[0])
	if pick < 0 || pick >= m.N || !m.IsSplatOf(pick) {
		return 0, 0
	}
	if scalar, _ := s.InsertedAt(source, uint64(pick)); scalar != 0 {
		return scalar, 0
	}
	return source, int32(pick)
}

// squareRoot uses the instruction, and calls the library only for a negative number or a NaN.
func (s *selector) squareRoot(v ir.Value, call ir.Inst) {
	x, size := s.Reg(s.F.List(&call)[0]), laneBytes(call.Type)
	root := func() mir.Reg { return s.operation(mir.Float, opFsqrt, size, x, 0).Def }
	s.effect(opFcmpZero, size, x, 0)
	call.Flags &^= ir.Tail
	s.CallRarely(v, lower.Condition{Code: ifLess}, root, func() { s.plainCall(v, &call) })
}

var conversionOps = [...]mir.Op{ir.FPToUI: opFcvtzu, ir.FPToSI: opFcvtzs, ir.UIToFP: opUcvtf, ir.SIToFP: opScvtf}

func (s *selector) convertFloat(in *ir.Inst) mir.Reg {
	from, to := laneBytes(s.F.TypeOf(in.A)), laneBytes(in.Type)
	a := s.Reg(in.A)
	switch {
	case in.Type.IsVector():
		return s.convertLanes(in.Op, from, to, a)
	case in.Op >= ir.FPTrunc:
		return s.withImm(mir.Float, opFcvt, from, a, 0, int32(to))
	case in.Type.IsInt():
		return s.withImm(mir.Integer, conversionOps[in.Op], from, a, 0, int32(to))
	}
	return s.withImm(mir.Float, conversionOps[in.Op], to, a, 0, int32(from))
}

// convertLanes uses only the low half of the vector with the narrower lanes, if they differ.
func (s *selector) convertLanes(op ir.Op, from, to uint8, a mir.Reg) mir.Reg {
	switch {
	case op == ir.FPTrunc:
		return s.lanes(opFcvtn, to, a, 0)
	case op == ir.FPExt:
		return s.lanes(opFcvtl, from, a, 0)
	case from < to:
		a = s.lanes(withSign(opUshll, op == ir.SIToFP), from, a, 0)
	}
	converted := s.lanes(onLanes(conversionOps[op]), max(from, to), a, 0)
	if from > to {
		return s.lanes(opXtn, to, converted, 0)
	}
	return converted
}
