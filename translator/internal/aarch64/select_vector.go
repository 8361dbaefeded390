package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

func (s *selector) vectorOperation(in *ir.Inst) mir.Reg {
	size := risc.LaneBytes(in.Type)
	switch in.Op {
	case ir.InsertLane:
		return s.insertLane(in)
	case ir.Shuffle:
		return s.Shuffle(s, in)
	case ir.UMulHigh, ir.SMulHigh:
		op := risc.WithSign(opUmull, in.Op == ir.SMulHigh)
		a, b := s.Reg(in.A), s.Reg(in.B)
		return s.Lanes(opUzp2, size, s.onHalf(op, size, a, b, 0), s.onHalf(op, size, a, b, 1))
	case ir.BitReverse:
		return s.Lanes(opRbitLanes, 1, s.ReverseLanes(&laneOps, 1, size, s.Reg(in.A)), 0)
	}
	return s.OnLanes(&laneOps, in)
}

// onHalf emits an operation that widens the low (0) or the high (1) half of its operands.
func (s *selector) onHalf(op mir.Op, size uint8, a, b mir.Reg, half uint8) mir.Reg {
	in := s.Operation(mir.Vector, op, size, a, b)
	in.Scale = half
	return in.Def
}

// signBits gives each negative lane a bit of its own, and adds up the lanes.
func (s *selector) signBits(v ir.Value) mir.Reg {
	size := risc.LaneBytes(s.F.TypeOf(v))
	var weights [16]byte
	for lane := range 16 / size {
		weights[lane*size] = 1 << (lane % 8)
	}
	signs := s.WithImm(mir.Vector, opSshr, size, s.Reg(v), 0, int32(8*size-1))
	r := s.Lanes(opAndLanes, 1, signs, s.VectorConstant(weights))
	if size == 1 {
		// The bits of the upper eight lanes become the high bytes of the lower eight.
		r = s.Lanes(opZip1, 1, r, s.WithImm(mir.Vector, opExt, 1, r, r, 8))
	}
	return s.FromVector(4, s.Lanes(opAddv, 2, r, 0))
}

func (s *selector) extractLane(t ir.Type, vector mir.Reg, lane int32) mir.Reg {
	switch {
	case t.IsInt():
		return s.WithImm(mir.Integer, opUmov, risc.LaneBytes(t), vector, 0, lane)
	case lane == 0:
		return vector
	}
	return s.WithImm(mir.Float, opDupScalar, risc.LaneBytes(t), vector, 0, lane)
}

func (s *selector) insertLane(in *ir.Inst) mir.Reg {
	t, size := in.Type.Element(), risc.LaneBytes(in.Type)
	lane := int32(s.F.Insts[in.C].Bits32())
	scalar := &s.F.Insts[in.B]
	switch intoZeros := lane == 0 && size >= 4 && s.F.Insts[in.A].Op == ir.Zero; {
	case intoZeros && t.IsInt():
		return s.ToVector(mir.Vector, size, s.Reg(in.B))
	case intoZeros:
		return s.Lanes(opFmov, size, s.Reg(in.B), 0)
	case scalar.Op == ir.ExtractLane && s.IsInEBB(in.B):
		return s.moveLane(size, s.Reg(in.A), lane, s.Reg(scalar.A), uint8(s.F.Insts[scalar.B].Bits32()))
	case t.IsInt():
		return s.WithImm(mir.Vector, opInsInt, size, s.Reg(in.A), s.regOrZero(in.B), lane)
	}
	return s.moveLane(size, s.Reg(in.A), lane, s.Reg(in.B), 0)
}

// moveLane is a vector with one lane replaced by a lane of another.
func (s *selector) moveLane(size uint8, vector mir.Reg, lane int32, source mir.Reg, sourceLane uint8) mir.Reg {
	in := s.Operation(mir.Vector, opInsLane, size, vector, source)
	in.SetImm(lane)
	in.Scale = sourceLane
	return in.Def
}
