package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) extractWord(vector mir.Reg, lane int32) mir.Reg {
	in := s.AddDef(mir.Integer, opPextrw, 0)
	in.Use[1] = vector
	in.SetImm(lane)
	return in.Def
}

// extractBy moves a lane to a general register, with an instruction of SSE4.1.
func (s *selector) extractBy(op mir.Op, vector mir.Reg, lane int32) mir.Reg {
	in := s.AddDef(mir.Integer, op, 0)
	in.Use[0] = vector
	in.SetImm(lane)
	return in.Def
}

func (s *selector) extractByte(vector mir.Reg, lane int32) mir.Reg {
	if s.features.Has(cpu.SSE41) {
		return s.extractBy(opPextrb, vector, lane)
	}
	word := s.extractWord(vector, lane/2)
	if lane%2 == 0 {
		return word
	}
	return s.aluImm(opShrImm, 4, word, 8)
}

func (s *selector) extractLane(in *ir.Inst) mir.Reg {
	vector := s.Reg(in.A)
	lane := int32(s.F.Insts[in.B].Bits32())
	switch in.Type {
	case ir.I8:
		return s.extractByte(vector, lane)
	case ir.I16:
		return s.extractWord(vector, lane)
	}
	if in.Type.IsInt() && lane != 0 && s.features.Has(cpu.SSE41) {
		return s.extractBy(opPextrd+mir.Op(in.Type.Bits()/64), vector, lane)
	}
	if first := lane * int32(in.Type.Bytes()/4); first != 0 {
		vector = s.sseImm(opPshufd, 0, vector, shuffleImm(first, first|1, 0, 0))
	}
	if in.Type.IsInt() {
		return s.fromSSE(vector, in.Type)
	}
	return vector
}

// inLowLane puts a scalar of 4 or 8 bytes in the low lane of a register, and reports whether the other lanes are zero.
func (s *selector) inLowLane(v ir.Value) (r mir.Reg, restIsZero bool) {
	in := &s.F.Insts[v]
	r = s.Reg(v)
	switch {
	case in.Type.IsInt():
		return s.toSSE(r, in.Type, mir.Vector), true
	case in.Op == ir.Load:
		s.Out.Classes[r] = mir.Vector // so that a spill keeps the zeros
		return r, true
	}
	return r, false
}

// buildVector matches a chain of InsertLanes, ending with last, that sets all two or four lanes in order,
// and builds the vector with unpacks. It returns zero for anything else.
func (s *selector) buildVector(last *ir.Inst) mir.Reg {
	n := last.Type.Lanes()
	vector := last.A
	var scalars [4]ir.Value
	if n > len(scalars) || !s.IsConstant(last.C, uint64(n-1)) {
		return 0
	}
	scalars[n-1] = last.B
	for i := n - 2; i >= 0; i-- {
		scalars[i], vector = s.InsertedAt(vector, uint64(i))
		if scalars[i] == 0 {
			return 0
		}
	}
	pair := func(op mir.Op, first int) mir.Reg {
		a, _ := s.inLowLane(scalars[first])
		b, _ := s.inLowLane(scalars[first+1])
		return s.sse(op, a, b)
	}
	if n == 2 {
		return pair(opPunpcklqdq, 0)
	}
	low := pair(opPunpckldq, 0)
	high := pair(opPunpckldq, 2)
	return s.sse(opPunpcklqdq, low, high)
}

func (s *selector) insertLane(in *ir.Inst) mir.Reg {
	t := in.Type.Element()
	lane := int32(s.F.Insts[in.C].Bits32())
	startsVector := lane == 0 && s.F.Insts[in.A].Op == ir.Zero && t.Bytes() >= 4
	if s.features.Has(cpu.SSE41) && t != ir.F64 && !startsVector {
		value := s.Reg(in.B)
		if t == ir.F32 {
			return s.sseImm(opInsertps, s.Reg(in.A), value, lane<<4)
		}
		return s.sseImm(opPinsrb+laneVariant(t), s.Reg(in.A), value, lane)
	}
	whole := s.buildVector(in)
	if whole != 0 {
		return whole
	}
	if t.Bytes() < 4 {
		value := s.Reg(in.B)
		vector := s.Reg(in.A)
		if t == ir.I8 {
			return s.insertByte(vector, value, lane)
		}
		return s.sseImm(opPinsrw, vector, value, lane)
	}
	value, restIsZero := s.inLowLane(in.B)
	if restIsZero && startsVector {
		return value
	}
	vector := s.Reg(in.A)
	switch {
	case lane == 0 && t.Bytes() == 8:
		return s.sse(opMergesd, vector, value)
	case lane == 0:
		return s.sse(opMergess, vector, value)
	case t.Bytes() == 8:
		return s.sse(opPunpcklqdq, vector, value)
	}
	if first, before := s.InsertedAt(in.A, 0); lane == 1 && first != 0 && s.F.Insts[before].Op == ir.Zero {
		// Interleaving {first, 0, 0, 0} and {value, 0, 0, 0} gives {first, value, 0, 0}.
		if !restIsZero {
			value = s.sse(opMergess, s.zero(mir.Vector), value)
		}
		return s.sse(opPunpckldq, vector, value)
	}
	m := lower.ShuffleMask{N: 4, Lanes: [16]int8{0, 1, 2, 3}}
	m.Lanes[lane] = 4
	return s.shuffleDwords(vector, value, m)
}

// insertByte merges a byte with its neighbour and inserts the word, since SSE2 has no pinsrb.
func (s *selector) insertByte(vector, value mir.Reg, lane int32) mir.Reg {
	shift := 8 * (lane % 2)
	word := s.extractWord(vector, lane/2)
	neighbour := s.aluImm(opAndImm, 4, word, 0xff00>>shift)
	value = s.alu(opMovzx8, 4, 0, value)
	if shift != 0 {
		value = s.aluImm(opShlImm, 4, value, shift)
	}
	word = s.alu(opOr, 4, neighbour, value)
	return s.sseImm(opPinsrw, vector, word, lane/2)
}
