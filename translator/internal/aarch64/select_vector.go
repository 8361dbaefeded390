package aarch64

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) vectorOperation(in *ir.Inst) mir.Reg {
	size := laneBytes(in.Type)
	switch in.Op {
	case ir.InsertLane:
		return s.insertLane(in)
	case ir.Shuffle:
		return s.shuffle(in)
	case ir.Shl, ir.LShr, ir.AShr:
		return s.shiftLanes(in)
	case ir.And, ir.Or, ir.Xor:
		return s.Lanes(vectorOps[in.Op], 1, s.Reg(in.A), s.Reg(in.B))
	case ir.UMulHigh, ir.SMulHigh:
		op := withSign(opUmull, in.Op == ir.SMulHigh)
		a, b := s.Reg(in.A), s.Reg(in.B)
		return s.Lanes(opUzp2, size, s.onHalf(op, size, a, b, 0), s.onHalf(op, size, a, b, 1))
	case ir.Abs, ir.LeadingZeros:
		return s.Lanes(vectorOps[in.Op], size, s.Reg(in.A), 0)
	case ir.PopCount:
		counts := s.Lanes(opCnt, 1, s.Reg(in.A), 0)
		for narrow := uint8(1); narrow < size; narrow *= 2 {
			counts = s.Lanes(opUaddlp, narrow, counts, 0)
		}
		return counts
	case ir.ByteSwap:
		return s.reverseLanes(1, size, s.Reg(in.A))
	case ir.BitReverse:
		return s.Lanes(opRbitLanes, 1, s.reverseLanes(1, size, s.Reg(in.A)), 0)
	}
	return s.Lanes(vectorOps[in.Op], size, s.Reg(in.A), s.Reg(in.B))
}

// onHalf emits an operation that widens the low (0) or the high (1) half of its operands.
func (s *selector) onHalf(op mir.Op, size uint8, a, b mir.Reg, half uint8) mir.Reg {
	in := s.Operation(mir.Vector, op, size, a, b)
	in.Scale = half
	return in.Def
}

// reverseLanes reverses the lanes of size bytes within each group of up to eight bytes.
func (s *selector) reverseLanes(size, group uint8, r mir.Reg) mir.Reg {
	if size == group {
		return r
	}
	return s.Lanes(opRevIn16+mir.Op(log2(group)-1), size, r, 0)
}

// shiftLanes shifts right by shifting left by a negative count, unless all lanes have the same constant one.
func (s *selector) shiftLanes(in *ir.Inst) mir.Reg {
	size := laneBytes(in.Type)
	a := s.Reg(in.A)
	signed := in.Op == ir.AShr
	n, isSplat := s.SplatValue(in.B)
	switch count := int32(n) & int32(8*size-1); {
	case isSplat && count == 0:
		return a
	case isSplat && in.Op == ir.Shl:
		return s.WithImm(mir.Vector, opShl, size, a, 0, count)
	case isSplat:
		return s.WithImm(mir.Vector, withSign(opUshr, signed), size, a, 0, count)
	case in.Op == ir.Shl:
		return s.Lanes(opUshl, size, a, s.Reg(in.B))
	}
	return s.Lanes(withSign(opUshl, signed), size, a, s.Lanes(opNeg, size, s.Reg(in.B), 0))
}

// compareLanes returns a mask with all ones in the lanes where p holds.
func (s *selector) compareLanes(p ir.Pred, t ir.Type, a, b mir.Reg) mir.Reg {
	switch {
	case laneComparisons[p] != 0:
		return s.Lanes(laneComparisons[p], laneBytes(t), a, b)
	case laneComparisons[p.Swapped()] != 0:
		return s.Lanes(laneComparisons[p.Swapped()], laneBytes(t), b, a)
	case p == ir.FFalse:
		return s.byteSplat(mir.Vector, 0)
	case p == ir.FONE || p == ir.FORD:
		// The bits of a predicate are the relations that it accepts.
		return s.Lanes(opOrrLanes, 1, s.compareLanes(ir.FOLT, t, a, b), s.compareLanes(p&^ir.FOLT, t, a, b))
	}
	return s.Lanes(opNot, 1, s.compareLanes(p.Inverse(), t, a, b), 0)
}

// signBits gives each negative lane a bit of its own, and adds up the lanes.
func (s *selector) signBits(v ir.Value) mir.Reg {
	size := laneBytes(s.F.TypeOf(v))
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
		return s.WithImm(mir.Integer, opUmov, laneBytes(t), vector, 0, lane)
	case lane == 0:
		return vector
	}
	return s.WithImm(mir.Float, opDupScalar, laneBytes(t), vector, 0, lane)
}

func (s *selector) insertLane(in *ir.Inst) mir.Reg {
	t, size := in.Type.Element(), laneBytes(in.Type)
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
