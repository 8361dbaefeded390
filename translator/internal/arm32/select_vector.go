package arm32

import (
	"bytes"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// NEON flushes tiny floats to zero, so it gets only integers. The legalizer takes arithmetic on floats apart, and
// a lane that has just been inserted is not extracted again. So a run of such operations stays in floats' registers.

func (s *selector) vectorOperation(in *ir.Inst) mir.Reg {
	size := risc.LaneBytes(in.Type)
	switch in.Op {
	case ir.InsertLane:
		return s.insertLane(in)
	case ir.Shuffle:
		return s.Shuffle(s, in)
	case ir.ICmp:
		return s.CompareLanes(&laneOps, in.Pred(), size, s.Reg(in.A), s.Reg(in.B))
	case ir.Select:
		mask := s.Reg(in.A)
		if s.F.TypeOf(in.A) == ir.I1 {
			mask = s.Lanes(opSplatInt, 1, s.withImm(opRsb, mask, 0), 0)
		}
		return s.Ternary(mir.Vector, opBlend, 1, mask, s.Reg(in.B), s.Reg(in.C))
	case ir.UMulHigh, ir.SMulHigh:
		op := risc.WithSign(opUmullLanes, in.Op == ir.SMulHigh)
		a, b := s.Reg(in.A), s.Reg(in.B)
		return s.unzip(size, s.Lanes(op, size, a, b), s.onHalves(op, size, a, b, firstIsHigh|secondIsHigh).Def, 1)
	case ir.FPToUI, ir.FPToSI:
		// A tiny float gives zero anyway.
		return s.Lanes(risc.WithSign(opLanesToUnsigned, in.Op == ir.FPToSI), size, s.Reg(in.A), 0)
	case ir.UIToFP, ir.SIToFP:
		// NEON would ignore the mode of rounding.
		a := s.Reg(in.A)
		lane := func(i int32) mir.Reg { return s.OnFloats(floatOps[in.Op], size, s.floatLane(size, a, i), 0) }
		return s.JoinHalves(s.OnFloats(opToUpper, 8, lane(0), lane(1)), s.OnFloats(opToUpper, 8, lane(2), lane(3)))
	case ir.Xor:
		if n, isSplat := s.SplatValue(in.B); isSplat && n == ir.LowBits(in.Type.Bits()) {
			return s.Lanes(opNot, 1, s.Reg(in.A), 0)
		}
	case ir.LShr, ir.AShr:
		if _, isSplat := s.SplatValue(in.B); !isSplat && size == 8 {
			// No instruction negates such lanes, but only the low byte of a count matters.
			counts := s.Lanes(opNegLanes, 1, s.Reg(in.B), 0)
			return s.Lanes(risc.WithSign(opUshl, in.Op == ir.AShr), size, s.Reg(in.A), counts)
		}
	}
	return s.OnLanes(&laneOps, in)
}

// The bits of Scale that pick the high half of an instruction's result, or of one of its sources.
const (
	resultIsHigh = 1 << iota
	firstIsHigh
	secondIsHigh
)

// onHalves emits an operation whose result is a vector, and which takes some high halves.
func (s *selector) onHalves(op mir.Op, size uint8, a, b mir.Reg, high uint8) *mir.Inst {
	in := s.Operation(mir.Vector, op, size, a, b)
	in.Scale = high
	return in
}

// HalfOf implements risc.Quads.
func (s *selector) HalfOf(vector mir.Reg, index int) mir.Reg {
	in := s.Operation(mir.Float, opMoveHalf, 8, vector, 0)
	in.Scale = uint8(index) * firstIsHigh
	return in.Def
}

// JoinHalves implements risc.Quads.
func (s *selector) JoinHalves(low, high mir.Reg) mir.Reg { return s.join(low, 0, high, 0) }

// join makes a vector of a half of a and one of b. Either may be a double, which has only the half 0.
func (s *selector) join(a mir.Reg, halfOfA int, b mir.Reg, halfOfB int) mir.Reg {
	if halfOfA != 0 || s.Out.Classes[a] != mir.Vector {
		a = s.onHalves(opMoveHalf, 8, a, 0, uint8(halfOfA)*firstIsHigh).Def
	}
	return s.setHalf(a, 1, b, halfOfB)
}

// setHalf is a vector with one half replaced by a half of the source.
func (s *selector) setHalf(vector mir.Reg, half int, source mir.Reg, from int) mir.Reg {
	return s.onHalves(opSetHalf, 8, vector, source, uint8(half*resultIsHigh|from*firstIsHigh)).Def
}

func (s *selector) extractLane(in *ir.Inst) mir.Reg {
	size, lane := risc.LaneBytes(in.Type), s.F.Insts[in.B].Bits()
	vector := in.A
	for range s.F.TypeOf(vector).Lanes() {
		inserted := &s.F.Insts[vector]
		if in.Type.IsInt() || inserted.Op != ir.InsertLane || !s.IsInEBB(vector) {
			break
		}
		if s.IsConstant(inserted.C, lane) {
			return s.Reg(inserted.B)
		}
		vector = inserted.A
	}
	if in.Type.IsInt() {
		return s.WithImm(mir.Integer, opGetLane, size, s.Reg(in.A), 0, int32(lane))
	}
	return s.floatLane(size, s.Reg(in.A), int32(lane))
}

func (s *selector) floatLane(size uint8, vector mir.Reg, lane int32) mir.Reg {
	if size == 8 {
		return s.HalfOf(vector, int(lane))
	}
	return s.WithImm(mir.Float, opDoubleOfLane, size, vector, 0, lane)
}

func (s *selector) insertLane(in *ir.Inst) mir.Reg {
	size, lane := risc.LaneBytes(in.Type), s.F.Insts[in.C].Bits()
	vector, r := in.A, s.Reg(in.B)
	switch neighbour, before := s.InsertedAt(vector, lane-1); {
	case in.Type.IsInt():
	case size == 8 && neighbour != 0:
		return s.JoinHalves(s.Reg(neighbour), r)
	case size == 8:
		return s.setHalf(s.Reg(vector), int(lane), r, 0)
	case lane%2 == 1 && neighbour != 0:
		return s.setHalf(s.Reg(before), int(lane/2), s.OnFloats(opToUpper, 8, s.Reg(neighbour), r), 0)
	default:
		r = s.WordOf(r, 0)
	}
	return s.WithImm(mir.Vector, opSetLane, size, s.Reg(vector), r, int32(lane))
}

// VectorConstant implements risc.Constants.
func (s *selector) VectorConstant(image [16]byte) mir.Reg {
	for _, size := range [...]int{1, 2, 4} {
		isOneByte := bytes.Count(image[1:size], []byte{0}) == size-1
		if isOneByte && bytes.Equal(image[size:], image[:len(image)-size]) {
			return s.Constant(mir.Vector, opSplatImm, uint8(size), int32(image[0])).Def
		}
	}
	return s.Literal(mir.Vector, image[:])
}

// isLooseDouble reports whether an access is of a double that is not aligned. Only NEON can make that.
func isLooseDouble(t ir.Type, flags ir.Flags) bool { return t == ir.F64 && flags.Align() < wordBytes }

// loadHalf loads eight bytes from any address.
func (s *selector) loadHalf(class mir.RegClass, from mir.Address, hasSideEffects bool) mir.Reg {
	in := s.Operation(class, opLoadBytes, 8, 0, s.AddressOf(from))
	in.HasSideEffects = hasSideEffects
	return in.Def
}

func (s *selector) storeHalf(r mir.Reg, to mir.Address) {
	s.Effect(opStoreBytes, 8, r, s.AddressOf(to))
}
