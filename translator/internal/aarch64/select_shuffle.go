package aarch64

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// A shuffle is matched against the instructions that permute lanes, with its sources in either order, and again on
// lanes twice as wide if it moves them in pairs. Any other is a look-up in a table of bytes.

func (s *selector) shuffle(in *ir.Inst) mir.Reg {
	m, a, b := s.MaskOf(in)
	size := laneBytes(in.Type)
	if scalar, _ := s.InsertedAt(a, 0); scalar != 0 && m.IsSplatOf(0) {
		if in.Type.IsInt() {
			return s.lanes(opDupInt, size, s.Reg(scalar), 0)
		}
		return s.lanes(opDupLane, size, s.Reg(scalar), 0)
	}
	if signed := s.isSignOf(b, a); signed || s.F.Insts[b].Op == ir.Zero {
		for half := range 2 {
			if size < 8 && m.Matches(false, func(i int) int { return half*m.N/2 + i/2 + i%2*m.N }) {
				return s.onHalf(withSign(opUshll, signed), size, s.Reg(a), 0, uint8(half))
			}
		}
	}
	first := s.Reg(a)
	if a == b {
		return s.shuffleLanes(first, first, m)
	}
	return s.shuffleLanes(first, s.Reg(b), m)
}

// isSignOf reports whether the lanes of signs are all ones where those of v are negative. The legalizer interleaves
// the two to extend v.
func (s *selector) isSignOf(signs, v ir.Value) bool {
	in := &s.F.Insts[signs]
	return in.Op == ir.ICmp && in.Pred() == ir.SLT && in.A == v && s.F.Insts[in.B].Op == ir.Zero
}

func (s *selector) shuffleLanes(a, b mir.Reg, m lower.ShuffleMask) mir.Reg {
	if a == b {
		m.MergeSources()
	}
	for narrow, canWiden := m, true; canWiden; narrow, canWiden = narrow.Widened() {
		r := s.permute(a, b, narrow)
		if r == 0 && a != b {
			r = s.permute(b, a, narrow.Swapped())
		}
		if r != 0 {
			return r
		}
		if narrow.N == 2 {
			break
		}
	}
	// An index beyond the table gives zero, or with tbx leaves the byte as it is.
	var fromA, fromB [16]byte
	for i := range fromA {
		fromA[i] = byte(int(m.Lanes[i/m.LaneBytes()])*m.LaneBytes() + i%m.LaneBytes())
		fromB[i] = fromA[i] - 16
	}
	r := s.lanes(opTbl, 1, a, s.vectorConstant(fromA))
	if a == b {
		return r
	}
	return s.ternary(mir.Vector, opTbx, 1, r, b, s.vectorConstant(fromB))
}

// permute returns zero unless one instruction does the shuffle.
func (s *selector) permute(a, b mir.Reg, m lower.ShuffleMask) mir.Reg {
	n, size := m.N, uint8(m.LaneBytes())
	oneSource := a == b
	if m.IsIdentity() {
		return a
	}
	first := slices.IndexFunc(m.Lanes[:n], func(pick int8) bool { return pick >= 0 })
	pick := int(m.Lanes[first])
	if pick < n && m.IsSplatOf(pick) {
		return s.withImm(mir.Vector, opDupLane, size, a, 0, int32(pick))
	}
	for second := range 2 {
		switch {
		case m.Matches(oneSource, func(i int) int { return second*n/2 + i/2 + i%2*n }):
			return s.lanes(opZip1+mir.Op(second), size, a, b)
		case m.Matches(oneSource, func(i int) int { return 2*i + second }):
			return s.lanes(opUzp1+mir.Op(second), size, a, b)
		case m.Matches(oneSource, func(i int) int { return i&^1 + second + i%2*n }):
			return s.lanes(opTrn1+mir.Op(second), size, a, b)
		}
	}
	if distance := (pick - first) & (n - 1); m.Matches(oneSource, func(i int) int { return i + distance }) {
		return s.withImm(mir.Vector, opExt, 1, a, b, int32(distance)*int32(size))
	}
	for group := 2 * size; group <= 8; group *= 2 {
		if m.Matches(false, func(i int) int { return i ^ int(group/size-1) }) {
			return s.reverseLanes(size, group, a)
		}
	}
	return s.replaceLane(a, b, m)
}

// replaceLane returns zero unless the shuffle changes just one lane of a.
func (s *selector) replaceLane(a, b mir.Reg, m lower.ShuffleMask) mir.Reg {
	changed := -1
	for i, pick := range m.Lanes[:m.N] {
		switch {
		case pick < 0 || int(pick) == i:
		case changed >= 0:
			return 0
		default:
			changed = i
		}
	}
	pick := int(m.Lanes[changed])
	return s.moveLane(uint8(m.LaneBytes()), a, int32(changed), [...]mir.Reg{a, b}[pick/m.N], uint8(pick%m.N))
}
