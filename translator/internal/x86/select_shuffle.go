package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// A laneMask picks n lanes from two registers: below n the first's, then the second's. A negative
// pick is undefined.
type laneMask struct {
	picks [16]int8
	n     int
}

// picks is the immediate of pshufd and its like.
func picks(a, b, c, d int32) int32 { return a&3 | b&3<<2 | c&3<<4 | d&3<<6 }

func (m *laneMask) four(first int) int32 {
	p := m.picks[first:]
	return picks(int32(p[0]), int32(p[1]), int32(p[2]), int32(p[3]))
}

// matches reports whether each defined lane is what a pattern has. With one source the pattern's
// two registers are the same.
func (m *laneMask) matches(oneSource bool, pattern func(lane int) int) bool {
	for i, pick := range m.picks[:m.n] {
		if want := pattern(i); pick >= 0 && int(pick) != want && (!oneSource || int(pick) != want-m.n) {
			return false
		}
	}
	return true
}

// widened is the same shuffle of lanes twice as wide, if it moves them in aligned pairs.
func (m *laneMask) widened() (wide laneMask, ok bool) {
	wide.n = m.n / 2
	for i := range wide.n {
		low, high := m.picks[2*i], m.picks[2*i+1]
		if low >= 0 && low%2 != 0 || high >= 0 && high%2 != 1 || low >= 0 && high >= 0 && high != low+1 {
			return wide, false
		}
		wide.picks[i] = max(low, high) >> 1
	}
	return wide, true
}

func (s *selector) shuffle(in *ir.Inst) mir.Reg {
	m, a, b := laneMask{n: in.Type.Lanes()}, in.A, in.B
	var used [2]bool
	for i, pick := range s.f.Mask(in) {
		m.picks[i] = int8(pick)
		if pick != ir.UndefinedLane {
			used[int(pick)/m.n] = true
		}
	}
	if !used[0] {
		a = b
	}
	first := s.reg(a)
	if a != b && used[1] {
		return s.shuffleLanes(first, s.reg(b), m)
	}
	if scalar, _ := s.insertedAt(a, 0); scalar != 0 && in.Type.IsFloat() && m.matches(false, func(int) int { return 0 }) && m.picks[1] == 0 {
		first = s.reg(scalar) // a splat has no use for the other lanes
	}
	return s.shuffleLanes(first, first, m)
}

func (s *selector) shuffleLanes(a, b mir.Reg, m laneMask) mir.Reg {
	n, oneSource := m.n, a == b
	for i, pick := range m.picks[:n] {
		if oneSource && int(pick) >= n {
			m.picks[i] -= int8(n)
		}
	}
	if m.matches(false, func(i int) int { return i }) {
		return a
	}
	variant := laneVariant(ir.Int(128 / n))
	for half, op := range [...]mir.Op{opPunpcklbw, opPunpckhbw} {
		if (n > 4 || !oneSource) && m.matches(oneSource, func(i int) int { return half*n/2 + i/2 + i%2*n }) {
			return s.sse(op+variant, a, b)
		}
	}
	switch wide, canWiden := m.widened(); {
	case n == 2:
		p := m.picks
		return s.shuffleLongs(a, b, laneMask{n: 4, picks: [16]int8{2 * p[0], 2*p[0] + 1, 2 * p[1], 2*p[1] + 1}})
	case canWiden:
		return s.shuffleLanes(a, b, wide)
	case n == 4:
		return s.shuffleLongs(a, b, m)
	case m.matches(oneSource, func(i int) int { return 2 * i }):
		return s.packAlternateLanes(a, b, n, true)
	case m.matches(oneSource, func(i int) int { return 2*i + 1 }):
		return s.packAlternateLanes(a, b, n, false)
	case oneSource:
		if r := s.shuffleOneSource(a, m); r != 0 {
			return r
		}
	default:
		if r := s.shuffleAndBlend(a, b, m); r != 0 {
			return r
		}
	}
	return s.shuffleThroughMemory(a, b, m)
}

// shuffleLongs does any shuffle of four lanes. shufps takes its low half from one register and its
// high half from another, so a half that draws on both is gathered first.
func (s *selector) shuffleLongs(a, b mir.Reg, m laneMask) mir.Reg {
	if a == b {
		return s.sseImm(opPshufd, 0, a, m.four(0))
	}
	sources := [...]mir.Reg{a, b}
	var halves [2]mir.Reg
	for h := range halves {
		p := m.picks[2*h : 2*h+2]
		if p[0] < 0 || p[1] < 0 || p[0]/4 == p[1]/4 {
			halves[h] = sources[max(p[0], p[1], 0)/4]
			continue
		}
		halves[h] = s.sseImm(opShufps, sources[p[0]/4], sources[p[1]/4], picks(int32(p[0]), 0, int32(p[1]), 0))
		p[0], p[1] = 0, 2
	}
	return s.sseImm(opShufps, halves[0], halves[1], m.four(0))
}

// packAlternateLanes makes each pair of lanes a number that the saturating pack leaves as it is.
func (s *selector) packAlternateLanes(a, b mir.Reg, n int, even bool) mir.Reg {
	left, right, pack := opPslldImm, opPsradImm, opPackssdw
	if n == 16 {
		left, right, pack = opPsllwImm, opPsrawImm, opPacksswb
	}
	width := int32(128 / n)
	extend := func(r mir.Reg) mir.Reg {
		if even {
			r = s.sseImm(left, r, 0, width)
		}
		return s.sseImm(right, r, 0, width)
	}
	first := extend(a)
	if a == b {
		return s.sse(pack, first, first)
	}
	return s.sse(pack, first, extend(b))
}

// shuffleAndBlend moves the lanes of each source into place by itself. If it cannot, it gives zero.
func (s *selector) shuffleAndBlend(a, b mir.Reg, m laneMask) mir.Reg {
	var fromSecond [16]byte
	masks := [2]laneMask{m, m}
	for i, pick := range m.picks[:m.n] {
		if int(pick) < m.n {
			masks[1].picks[i] = -1
			continue
		}
		masks[0].picks[i], masks[1].picks[i] = -1, pick-int8(m.n)
		fromSecond[i*16/m.n], fromSecond[(i+1)*16/m.n-1] = 0xff, 0xff
	}
	a = s.shuffleOneSource(a, masks[0])
	if a != 0 {
		b = s.shuffleOneSource(b, masks[1])
	}
	if a == 0 || b == 0 {
		return 0
	}
	return s.sse(opXorps, s.sse(opAndps, s.sse(opXorps, b, a), s.vectorConstant(fromSecond[:])), a)
}

// shuffleOneSource knows splats, shifts, rotations, pairs of bytes that are swapped, and shuffles of
// words in which each half comes from one half. For others it gives zero.
func (s *selector) shuffleOneSource(a mir.Reg, m laneMask) mir.Reg {
	if m.matches(false, func(i int) int { return i }) {
		return a
	}
	first := 0
	for m.picks[first] < 0 {
		first++
	}
	pick := int(m.picks[first])
	switch distance := pick - first; {
	case m.matches(false, func(int) int { return pick }):
		// Doubling each lane makes it a splat of wider ones.
		doubled := s.sse([...]mir.Op{opPunpcklbw, opPunpckhbw}[pick/(m.n/2)]+laneVariant(ir.Int(128/m.n)), a, a)
		wide := laneMask{n: m.n / 2}
		for i := range wide.n {
			wide.picks[i] = int8(pick % wide.n)
		}
		return s.shuffleLanes(doubled, doubled, wide)
	case m.matches(false, func(i int) int { return i + distance }):
		if distance < 0 {
			return s.sseImm(opPslldqImm, a, 0, int32(-distance*16/m.n))
		}
		return s.sseImm(opPsrldqImm, a, 0, int32(distance*16/m.n))
	case m.matches(false, func(i int) int { return (i + distance) & (m.n - 1) }):
		bytes := int32(distance&(m.n-1)) * int32(16/m.n)
		return s.sse(opOrps, s.sseImm(opPsrldqImm, a, 0, bytes), s.sseImm(opPslldqImm, a, 0, 16-bytes))
	case m.n == 8:
		return s.shuffleHalves(a, m)
	}
	for i := range m.n {
		m.picks[i] ^= 1 // an undefined pick stays negative
	}
	if words, ok := m.widened(); ok {
		swapped := s.sse(opOrps, s.sseImm(opPsllwImm, a, 0, 8), s.sseImm(opPsrlwImm, a, 0, 8))
		return s.shuffleLanes(swapped, swapped, words)
	}
	return 0
}

func (s *selector) shuffleHalves(a mir.Reg, m laneMask) mir.Reg {
	from := [2]int{0, 4}
	for i, pick := range m.picks[:m.n] {
		if pick >= 0 {
			from[i/4] = int(pick) & 4
		}
	}
	if !m.matches(false, func(i int) int { return from[i/4] | int(m.picks[i])&3 }) {
		return 0
	}
	if low, high := int32(from[0]/2), int32(from[1]/2); from != [2]int{0, 4} {
		a = s.sseImm(opPshufd, 0, a, picks(low, low+1, high, high+1))
	}
	for half, op := range [...]mir.Op{opPshuflw, opPshufhw} {
		if order := m.four(4 * half); order != picks(0, 1, 2, 3) {
			a = s.sseImm(op, 0, a, order)
		}
	}
	return a
}

// shuffleThroughMemory stores both registers, and gathers the result a word at a time.
func (s *selector) shuffleThroughMemory(a, b mir.Reg, m laneMask) mir.Reg {
	memory := s.scratchMemory()
	s.storeReg(ir.V2I64, a, memory)
	if a != b {
		s.storeReg(ir.V2I64, b, memory.plus(16))
	}
	result := a
	for word := range int32(8) {
		var insert mir.Inst
		if m.n == 8 {
			if pick := int32(m.picks[word]); pick >= 0 && pick != word {
				insert = memory.plus(2*pick).with(opPinsrw, 0, result)
			}
		} else if low, high := int32(m.picks[2*word]), int32(m.picks[2*word+1]); max(low, high) >= 0 {
			upper := s.applyImm(opShlImm, 4, s.load(ir.I8, memory.plus(max(high, 0)), false), 8)
			insert = mir.Inst{Op: opPinsrw, Use: [3]mir.Reg{result, s.apply(opOr, 4, upper, s.load(ir.I8, memory.plus(max(low, 0)), false))}}
		}
		insert.SetImm(word)
		if insert.Op != mir.Nop {
			result = s.define(mir.Vector, insert)
		}
	}
	return result
}
