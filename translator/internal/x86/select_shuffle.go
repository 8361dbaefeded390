package x86

import (
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Shuffle lowering. SSE2 can permute 32-bit lanes freely, with pshufd and shufps, but has no general
// shuffle of bytes or words. So a mask is matched against what it does have, cheapest first:
//
//   - the identity, and the unpacks, which interleave two halves;
//   - the same shuffle on wider lanes: the words {2,3,0,1,6,7,4,5} are the dwords {1,0,3,2};
//   - the even or odd lanes, by a pack;
//   - for one source, a splat, a shift, a rotation, or pshuflw and pshufhw;
//   - for two sources, one such shuffle of each, and a blend.
//
// Any other mask goes through memory.

// A shuffleMask gives, for each of n lanes, the lane that it takes from two sources: those below n are
// the first's, and the rest the second's. A negative lane is undefined.
type shuffleMask struct {
	lanes [16]int8
	n     int
}

// shuffleImm is the immediate with which pshufd and its like pick four lanes.
func shuffleImm(a, b, c, d int32) int32 { return a&3 | b&3<<2 | c&3<<4 | d&3<<6 }

// imm is the shuffleImm of the four lanes from first on.
func (m *shuffleMask) imm(first int) int32 {
	p := m.lanes[first:]
	return shuffleImm(int32(p[0]), int32(p[1]), int32(p[2]), int32(p[3]))
}

// matches reports whether each defined lane is the one that a pattern gives. With oneSource, a lane of the
// pattern's second source also matches that of the first.
func (m *shuffleMask) matches(oneSource bool, pattern func(lane int) int) bool {
	for i, pick := range m.lanes[:m.n] {
		if want := pattern(i); pick >= 0 && int(pick) != want && (!oneSource || int(pick) != want-m.n) {
			return false
		}
	}
	return true
}

func (m *shuffleMask) isIdentity() bool { return m.matches(false, func(i int) int { return i }) }

func (m *shuffleMask) isSplatOf(lane int) bool {
	return m.matches(false, func(int) int { return lane })
}

// laneBytes is the size of one lane.
func (m *shuffleMask) laneBytes() int { return 16 / m.n }

// unpacks interleave the low halves and the high halves of two vectors of bytes.
var unpacks = [...]mir.Op{opPunpcklbw, opPunpckhbw}

// widened is the same shuffle of lanes twice as wide, if it moves them in aligned pairs.
func (m *shuffleMask) widened() (wide shuffleMask, ok bool) {
	wide.n = m.n / 2
	for i := range wide.n {
		low, high := m.lanes[2*i], m.lanes[2*i+1]
		isMisaligned := low >= 0 && low%2 != 0 || high >= 0 && high%2 != 1
		isApart := low >= 0 && high >= 0 && high != low+1
		if isMisaligned || isApart {
			return wide, false
		}
		wide.lanes[i] = max(low, high) >> 1
	}
	return wide, true
}

func (s *selector) shuffle(in *ir.Inst) mir.Reg {
	m := shuffleMask{n: in.Type.Lanes()}
	a, b := in.A, in.B
	var used [2]bool
	for i, pick := range s.f.Mask(in) {
		m.lanes[i] = int8(pick)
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
	scalar, _ := s.insertedAt(a, 0)
	if scalar != 0 && in.Type.IsFloat() && m.isSplatOf(0) && m.lanes[1] == 0 {
		first = s.reg(scalar) // a splat has no use for the other lanes
	}
	return s.shuffleLanes(first, first, m)
}

func (s *selector) shuffleLanes(a, b mir.Reg, m shuffleMask) mir.Reg {
	n := m.n
	oneSource := a == b
	for i, pick := range m.lanes[:n] {
		if oneSource && int(pick) >= n {
			m.lanes[i] -= int8(n)
		}
	}
	if m.isIdentity() {
		return a
	}
	variant := laneVariant(ir.Int(128 / n))
	hasPshufd := n <= 4 && oneSource // which is better than an unpack, since it is not two-address
	for half, op := range unpacks {
		if !hasPshufd && m.matches(oneSource, func(i int) int { return half*n/2 + i/2 + i%2*n }) {
			return s.sse(op+variant, a, b)
		}
	}
	switch wide, canWiden := m.widened(); {
	case n == 2:
		p := m.lanes
		dwords := shuffleMask{n: 4, lanes: [16]int8{2 * p[0], 2*p[0] + 1, 2 * p[1], 2*p[1] + 1}}
		return s.shuffleDwords(a, b, dwords)
	case canWiden:
		return s.shuffleLanes(a, b, wide)
	case n == 4:
		return s.shuffleDwords(a, b, m)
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

// shuffleDwords does any shuffle of four lanes. shufps takes its low half from one register and its
// high half from another, so a half that draws on both is gathered first.
func (s *selector) shuffleDwords(a, b mir.Reg, m shuffleMask) mir.Reg {
	if a == b {
		return s.sseImm(opPshufd, 0, a, m.imm(0))
	}
	sources := [...]mir.Reg{a, b}
	var halves [2]mir.Reg
	for h := range halves {
		p := m.lanes[2*h : 2*h+2]
		if p[0] < 0 || p[1] < 0 || p[0]/4 == p[1]/4 {
			halves[h] = sources[max(p[0], p[1], 0)/4]
			continue
		}
		gather := shuffleImm(int32(p[0]), 0, int32(p[1]), 0)
		halves[h] = s.sseImm(opShufps, sources[p[0]/4], sources[p[1]/4], gather)
		p[0], p[1] = 0, 2
	}
	return s.sseImm(opShufps, halves[0], halves[1], m.imm(0))
}

// packAlternateLanes takes the even or the odd lanes. It sign-extends each over its pair, so that the
// saturating pack leaves it unchanged.
func (s *selector) packAlternateLanes(a, b mir.Reg, n int, even bool) mir.Reg {
	left, right := opPslldImm, opPsradImm
	pack := opPackssdw
	if n == 16 {
		left, right = opPsllwImm, opPsrawImm
		pack = opPacksswb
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

// shuffleAndBlend shuffles each source by itself, and blends the two under a constant mask. It returns zero
// if it cannot shuffle one of them.
func (s *selector) shuffleAndBlend(a, b mir.Reg, m shuffleMask) mir.Reg {
	var fromB [16]byte
	maskA, maskB := m, m
	for i, pick := range m.lanes[:m.n] {
		if int(pick) < m.n {
			maskB.lanes[i] = -1
			continue
		}
		maskA.lanes[i] = -1
		maskB.lanes[i] = pick - int8(m.n)
		for j := range m.laneBytes() {
			fromB[i*m.laneBytes()+j] = 0xff
		}
	}
	a = s.shuffleOneSource(a, maskA)
	if a == 0 {
		return 0
	}
	b = s.shuffleOneSource(b, maskB)
	if b == 0 {
		return 0
	}
	difference := s.sse(opXorps, b, a)
	difference = s.sse(opAndps, difference, s.vectorConstant(fromB[:]))
	return s.sse(opXorps, difference, a)
}

// shuffleOneSource matches splats, shifts, rotations, the masks of shuffleHalves, and shuffles of words
// whose two bytes are swapped. It returns zero for others.
func (s *selector) shuffleOneSource(a mir.Reg, m shuffleMask) mir.Reg {
	if m.isIdentity() {
		return a
	}
	first := 0
	for m.lanes[first] < 0 {
		first++
	}
	pick := int(m.lanes[first])
	distance := pick - first
	switch {
	case m.isSplatOf(pick):
		return s.splatLane(a, m.n, pick)
	case m.matches(false, func(i int) int { return i + distance }):
		if distance < 0 {
			return s.sseImm(opPslldqImm, a, 0, int32(-distance*m.laneBytes()))
		}
		return s.sseImm(opPsrldqImm, a, 0, int32(distance*m.laneBytes()))
	case m.matches(false, func(i int) int { return (i + distance) & (m.n - 1) }):
		rotation := int32(distance&(m.n-1)) * int32(m.laneBytes())
		low := s.sseImm(opPsrldqImm, a, 0, rotation)
		high := s.sseImm(opPslldqImm, a, 0, 16-rotation)
		return s.sse(opOrps, low, high)
	case m.n == 8:
		return s.shuffleHalves(a, m)
	}
	for i := range m.n {
		m.lanes[i] ^= 1 // an undefined lane stays negative
	}
	words, ok := m.widened()
	if !ok {
		return 0
	}
	high := s.sseImm(opPsllwImm, a, 0, 8)
	low := s.sseImm(opPsrlwImm, a, 0, 8)
	swapped := s.sse(opOrps, high, low)
	return s.shuffleLanes(swapped, swapped, words)
}

// splatLane repeats one of n lanes. Unpacking a vector with itself doubles each lane, which leaves a splat
// of wider ones.
func (s *selector) splatLane(a mir.Reg, n, lane int) mir.Reg {
	wide := shuffleMask{n: n / 2}
	unpack := unpacks[lane/wide.n] + laneVariant(ir.Int(128/n))
	doubled := s.sse(unpack, a, a)
	for i := range wide.n {
		wide.lanes[i] = int8(lane % wide.n)
	}
	return s.shuffleLanes(doubled, doubled, wide)
}

// shuffleHalves shuffles words if each half of the result comes from one half of the source, and otherwise
// returns zero.
func (s *selector) shuffleHalves(a mir.Reg, m shuffleMask) mir.Reg {
	// from is the first source lane for each half of the result.
	from := [2]int{0, 4}
	for i, pick := range m.lanes[:m.n] {
		if pick >= 0 {
			from[i/4] = int(pick) & 4
		}
	}
	if !m.matches(false, func(i int) int { return from[i/4] | int(m.lanes[i])&3 }) {
		return 0
	}
	if from != [2]int{0, 4} {
		low, high := int32(from[0]/2), int32(from[1]/2)
		a = s.sseImm(opPshufd, 0, a, shuffleImm(low, low+1, high, high+1))
	}
	for half, op := range [...]mir.Op{opPshuflw, opPshufhw} {
		if order := m.imm(4 * half); order != shuffleImm(0, 1, 2, 3) {
			a = s.sseImm(op, 0, a, order)
		}
	}
	return a
}

// shuffleThroughMemory stores both sources, and gathers the result a word at a time with pinsrw.
func (s *selector) shuffleThroughMemory(a, b mir.Reg, m shuffleMask) mir.Reg {
	memory := s.scratchMemory()
	s.storeReg(ir.V2I64, a, memory)
	if a != b {
		s.storeReg(ir.V2I64, b, memory.plus(16))
	}
	result := a
	for word := range int32(8) {
		var insert mir.Inst
		if m.n == 8 {
			pick := int32(m.lanes[word])
			if pick < 0 || pick == word {
				continue
			}
			insert = memory.plus(2*pick).with(opPinsrw, 0, result)
		} else {
			low, high := int32(m.lanes[2*word]), int32(m.lanes[2*word+1])
			if low < 0 && high < 0 {
				continue
			}
			pair := s.loadBytePair(memory.plus(max(low, 0)), memory.plus(max(high, 0)))
			insert = mir.Inst{Op: opPinsrw, Use: [3]mir.Reg{result, pair}}
		}
		insert.SetImm(word)
		result = s.emitDef(mir.Vector, insert)
	}
	return result
}

// loadBytePair makes a word of two bytes in memory.
func (s *selector) loadBytePair(low, high address) mir.Reg {
	upper := s.load(ir.I8, high, false)
	upper = s.aluImm(opShlImm, 4, upper, 8)
	lower := s.load(ir.I8, low, false)
	return s.alu(opOr, 4, upper, lower)
}
