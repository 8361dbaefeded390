package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

func (s *selector) extractWord(vector mir.Reg, lane int32) mir.Reg {
	in := s.result(mir.Integer, opPextrw, 0)
	in.Use[1] = vector
	in.SetImm(lane)
	return in.Def
}

func (s *selector) extractByte(vector mir.Reg, lane int32) mir.Reg {
	word := s.extractWord(vector, lane/2)
	if lane%2 == 0 {
		return word
	}
	return s.applyImm(opShrImm, 4, word, 8)
}

func (s *selector) extractLane(in *ir.Inst) mir.Reg {
	vector, lane := s.reg(in.A), int32(s.f.Insts[in.B].Bits32())
	switch in.Type {
	case ir.I8:
		return s.extractByte(vector, lane)
	case ir.I16:
		return s.extractWord(vector, lane)
	}
	if first := lane * int32(in.Type.Bytes()/4); first != 0 {
		vector = s.sseImm(opPshufd, 0, vector, picks(first, first|1, 0, 0))
	}
	if in.Type.IsInt() {
		return s.fromSSE(vector, in.Type)
	}
	return vector
}

// inLowLane puts a scalar of 4 or 8 bytes in the low lane of a register, and reports whether the others are then zero.
func (s *selector) inLowLane(v ir.Value) (r mir.Reg, isAlone bool) {
	in, r := &s.f.Insts[v], s.reg(v)
	switch {
	case in.Type.IsInt():
		return s.toSSE(r, in.Type, mir.Vector), true
	case in.Op == ir.Load:
		s.out.Classes[r] = mir.Vector // so that a spill keeps the zeros
		return r, true
	}
	return r, false
}

// insertedAt gives the scalar that a vector has just had put in a lane and the vector before that, or zeros.
func (s *selector) insertedAt(vector ir.Value, lane uint64) (scalar, before ir.Value) {
	if in := &s.f.Insts[vector]; in.Op == ir.InsertLane && s.isRecent(vector) && s.isConstant(in.C, lane) {
		return in.B, in.A
	}
	return 0, 0
}

// fromScalars interleaves the lanes of a vector that gets all of them in order, up to last. For another it gives zero.
func (s *selector) fromScalars(last *ir.Inst) mir.Reg {
	n, vector := last.Type.Lanes(), last.A
	var scalars [4]ir.Value
	if n > len(scalars) || !s.isConstant(last.C, uint64(n-1)) {
		return 0
	}
	scalars[n-1] = last.B
	for i := n - 2; i >= 0; i-- {
		scalars[i], vector = s.insertedAt(vector, uint64(i))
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
	return s.sse(opPunpcklqdq, pair(opPunpckldq, 0), pair(opPunpckldq, 2))
}

func (s *selector) insertLane(in *ir.Inst) mir.Reg {
	if whole := s.fromScalars(in); whole != 0 {
		return whole
	}
	t, lane := in.Type.Element(), int32(s.f.Insts[in.C].Bits32())
	var value mir.Reg
	isAlone := false
	if t.Bytes() < 4 {
		value = s.reg(in.B)
	} else if value, isAlone = s.inLowLane(in.B); isAlone && lane == 0 && s.f.Insts[in.A].Op == ir.Zero {
		return value
	}
	vector := s.reg(in.A)
	switch {
	case t == ir.I8:
		shift := 8 * (lane % 2)
		other := s.applyImm(opAndImm, 4, s.extractWord(vector, lane/2), 0xff00>>shift)
		value = s.apply(opMovzx8, 4, 0, value)
		if shift != 0 {
			value = s.applyImm(opShlImm, 4, value, shift)
		}
		return s.sseImm(opPinsrw, vector, s.apply(opOr, 4, other, value), lane/2)
	case t == ir.I16:
		return s.sseImm(opPinsrw, vector, value, lane)
	case lane == 0:
		return s.sse(opMergess+mir.Op(t.Bytes()/8), vector, value)
	case t.Bytes() == 8:
		return s.sse(opPunpcklqdq, vector, value)
	}
	if first, before := s.insertedAt(in.A, 0); lane == 1 && first != 0 && s.f.Insts[before].Op == ir.Zero {
		if !isAlone {
			value = s.sse(opMergess, s.zero(mir.Vector), value)
		}
		return s.sse(opPunpckldq, vector, value)
	}
	m := laneMask{n: 4, picks: [16]int8{0, 1, 2, 3}}
	m.picks[lane] = 4
	return s.shuffleLongs(vector, value, m)
}
