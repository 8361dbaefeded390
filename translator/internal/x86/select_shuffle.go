package x86

import (
	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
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
// Any other mask goes through memory. SSSE3 adds palignr and pshufb, and SSE4.1 blends: see select_shuffle_bytes.go.
// In the wide mode, all this does the same in each half.

// shuffleImm is the immediate with which pshufd and its like pick four lanes.
func shuffleImm(a, b, c, d int32) int32 { return a&3 | b&3<<2 | c&3<<4 | d&3<<6 }

// maskImm is the shuffleImm of the four lanes from first on.
func maskImm(m *lower.ShuffleMask, first int) int32 {
	p := m.Lanes[first:]
	return shuffleImm(int32(p[0]), int32(p[1]), int32(p[2]), int32(p[3]))
}

// unpacks interleave the low halves and the high halves of two vectors of bytes.
var unpacks = [...]mir.Op{opPunpcklbw, opPunpckhbw}

func (s *selector) shuffle(in *ir.Inst) mir.Reg {
	defer func() { s.zeroSource = 0 }()
	if isWide(in.Type) || isWide(s.F.TypeOf(in.A)) {
		return s.wideShuffle(in)
	}
	m, a, b := s.MaskOf(in)
	if a != b {
		return s.shuffleLanes(s.shuffleSource(a), s.shuffleSource(b), m)
	}
	if m.IsSplatOf(0) && m.Lanes[1] == 0 {
		scalar := s.splatSource(a)
		return s.shuffleLanes(scalar, scalar, m)
	}
	source := s.Reg(a)
	return s.shuffleLanes(source, source, m)
}

// shuffleSource is Reg, and notes a source of zeros.
func (s *selector) shuffleSource(v ir.Value) mir.Reg {
	r := s.Reg(v)
	if s.F.Insts[v].Op == ir.Zero {
		s.zeroSource = r
	}
	return r
}

// splatSource is a register whose first lane is that of v. A splat has no use for the others.
func (s *selector) splatSource(v ir.Value) mir.Reg {
	scalar, _ := s.InsertedAt(v, 0)
	switch t := s.F.TypeOf(scalar); {
	case scalar == 0:
		return s.Reg(v)
	case t.IsInt():
		return s.toSSE(s.Reg(scalar), t, mir.Vector)
	}
	return s.Reg(scalar)
}

func (s *selector) shuffleLanes(a, b mir.Reg, m lower.ShuffleMask) mir.Reg {
	n := m.N
	oneSource := a == b
	if oneSource {
		m.MergeSources()
	}
	if m.IsIdentity() {
		return a
	}
	if r := s.shuffleAtOnce(a, b, m); r != 0 {
		return r
	}
	hasPshufb := s.features.Has(cpu.SSSE3)
	switch wide, canWiden := m.Widened(); {
	case n == 2:
		p := m.Lanes
		dwords := lower.ShuffleMask{N: 4, Lanes: [16]int8{2 * p[0], 2*p[0] + 1, 2 * p[1], 2*p[1] + 1}}
		return s.shuffleDwords(a, b, dwords)
	case canWiden:
		return s.shuffleLanes(a, b, wide)
	case n == 4 && !oneSource && s.features.Has(cpu.SSE41):
		return s.cheapest(
			func() mir.Reg { return s.shuffleDwords(a, b, m) },
			func() mir.Reg { return s.lookUpBytes(a, b, inEachHalf(&m, s.vectorBytes())) },
		)
	case n == 4:
		return s.shuffleDwords(a, b, m)
	case hasPshufb:
		return s.cheapest(
			func() mir.Reg { return s.shuffleWithSSE2(a, b, m) },
			func() mir.Reg { return s.lookUpBytes(a, b, inEachHalf(&m, s.vectorBytes())) },
		)
	}
	if r := s.shuffleWithSSE2(a, b, m); r != 0 {
		return r
	}
	return s.shuffleThroughMemory(a, b, m)
}

// shuffleAtOnce matches the masks for which there is one instruction, other than the shuffles of dwords.
func (s *selector) shuffleAtOnce(a, b mir.Reg, m lower.ShuffleMask) mir.Reg {
	if a == b && !s.wide && m.IsSplatOf(0) && s.features.Has(cpu.AVX2) {
		return s.sse(opVpbroadcastb+laneVariant(ir.Int(xmmBits/m.N)), 0, a)
	}
	// pshufd is better than an unpack, since it is not two-address.
	if a == b && m.N <= 4 {
		return 0
	}
	if a != b && s.features.Has(cpu.SSE41) {
		if bytes := inEachHalf(&m, s.vectorBytes()); bytes.isBlend() {
			return s.blend(a, b, bytes)
		}
	}
	r := s.unpackOrShift(a, b, m)
	if r == 0 && a != b {
		return s.unpackOrShift(b, a, m.Swapped())
	}
	return r
}

// unpackOrShift matches the unpacks, and the shifts of a that bring in b.
func (s *selector) unpackOrShift(a, b mir.Reg, m lower.ShuffleMask) mir.Reg {
	n := m.N
	// matches takes any lane of a source of zeros for any other.
	matches := func(pattern func(i int) int) bool {
		return m.Matches(a == b, func(i int) int {
			if want := pattern(i); b != s.zeroSource || want < n || int(m.Lanes[i]) < n {
				return want
			}
			return int(m.Lanes[i])
		})
	}
	for half, op := range unpacks {
		if matches(func(i int) int { return half*n/2 + i/2 + i%2*n }) {
			return s.sse(op+laneVariant(ir.Int(xmmBits/n)), a, b)
		}
	}
	if b != s.zeroSource && !s.features.Has(cpu.SSSE3) {
		return 0
	}
	for by := 1; by < n; by++ {
		bytes := int32(by * m.LaneBytes())
		switch isDown := matches(func(i int) int { return i + by }); {
		case isDown && a == b && bytes%4 == 0:
			return 0 // for pshufd
		case isDown && b == s.zeroSource:
			return s.sseImm(opPsrldqImm, a, 0, bytes)
		case isDown:
			return s.sseImm(opPalignr, b, a, bytes)
		case b == s.zeroSource && matches(func(i int) int { return (i - by) & (2*n - 1) }):
			return s.sseImm(opPslldqImm, a, 0, bytes)
		}
	}
	return 0
}

// shuffleWithSSE2 matches what SSE2 can do to bytes or words in a few instructions, and otherwise returns zero.
func (s *selector) shuffleWithSSE2(a, b mir.Reg, m lower.ShuffleMask) mir.Reg {
	for parities := range 4 {
		first, second := parities&1, parities>>1
		if m.Matches(a == b, func(i int) int { return 2*i + [...]int{first, second}[2*i/m.N] }) {
			return s.packAlternateLanes(a, b, m.N, first, second)
		}
	}
	if a == b {
		return s.shuffleOneSource(a, m)
	}
	return s.shuffleAndBlend(a, b, m)
}

// shuffleDwords does any shuffle of four lanes. shufps takes its low half from one register and its
// high half from another, so a half that draws on both is gathered first.
func (s *selector) shuffleDwords(a, b mir.Reg, m lower.ShuffleMask) mir.Reg {
	if a == b {
		return s.sseImm(opPshufd, 0, a, maskImm(&m, 0))
	}
	sources := [...]mir.Reg{a, b}
	var halves [2]mir.Reg
	for h := range halves {
		p := m.Lanes[2*h : 2*h+2]
		if p[0] < 0 || p[1] < 0 || p[0]/4 == p[1]/4 {
			halves[h] = sources[max(p[0], p[1], 0)/4]
			continue
		}
		gather := shuffleImm(int32(p[0]), 0, int32(p[1]), 0)
		halves[h] = s.sseImm(opShufps, sources[p[0]/4], sources[p[1]/4], gather)
		p[0], p[1] = 0, 2
	}
	return s.sseImm(opShufps, halves[0], halves[1], maskImm(&m, 0))
}

// packAlternateLanes takes the even (0) or the odd (1) lanes of a, and then those of b. It extends each over its
// pair, so that the saturating pack leaves it unchanged.
func (s *selector) packAlternateLanes(a, b mir.Reg, n, parityOfA, parityOfB int) mir.Reg {
	width := int32(xmmBits / n)
	pack, right := opPackuswb, opPsrlwImm
	if n == 8 {
		pack, right = opPackusdw, opPsrldImm
	}
	isSigned := n == 8 && !s.features.Has(cpu.SSE41)
	if isSigned {
		pack, right = opPackssdw, opPsradImm
	}
	extend := func(r mir.Reg, parity int) mir.Reg {
		switch {
		case parity == 1:
		case isSigned:
			r = s.sseImm(opPslldImm, r, 0, width)
		default:
			return s.sse(opPand, r, s.splat(int(width)/4, 1<<width-1))
		}
		return s.sseImm(right, r, 0, width)
	}
	first := extend(a, parityOfA)
	if a == b && parityOfA == parityOfB {
		return s.sse(pack, first, first)
	}
	return s.sse(pack, first, extend(b, parityOfB))
}

// shuffleAndBlend shuffles each source by itself, and blends the two under a constant mask. It returns zero
// if it cannot shuffle one of them.
func (s *selector) shuffleAndBlend(a, b mir.Reg, m lower.ShuffleMask) mir.Reg {
	maskA, maskB := m, m
	for i, pick := range m.Lanes[:m.N] {
		if int(pick) < m.N {
			maskB.Lanes[i] = -1
			continue
		}
		maskA.Lanes[i] = -1
		maskB.Lanes[i] = pick - int8(m.N)
	}
	a = s.shuffleOneSource(a, maskA)
	if a == 0 {
		return 0
	}
	b = s.shuffleOneSource(b, maskB)
	if b == 0 {
		return 0
	}
	bytes := inEachHalf(&m, s.vectorBytes())
	return s.blend(a, b, bytes.asBlend())
}

// shuffleOneSource matches splats, shifts, rotations, the masks of shuffleHalves, and shuffles of words
// whose two bytes are swapped. It returns zero for others.
func (s *selector) shuffleOneSource(a mir.Reg, m lower.ShuffleMask) mir.Reg {
	if m.IsIdentity() || a == s.zeroSource {
		return a
	}
	first := 0
	for m.Lanes[first] < 0 {
		first++
	}
	pick := int(m.Lanes[first])
	distance := pick - first
	switch {
	case m.IsSplatOf(pick):
		return s.splatLane(a, m.N, pick)
	case m.Matches(false, func(i int) int { return i + distance }):
		if distance < 0 {
			return s.sseImm(opPslldqImm, a, 0, int32(-distance*m.LaneBytes()))
		}
		return s.sseImm(opPsrldqImm, a, 0, int32(distance*m.LaneBytes()))
	case m.Matches(false, func(i int) int { return (i + distance) & (m.N - 1) }):
		rotation := int32(distance&(m.N-1)) * int32(m.LaneBytes())
		low := s.sseImm(opPsrldqImm, a, 0, rotation)
		high := s.sseImm(opPslldqImm, a, 0, 16-rotation)
		return s.sse(opPor, low, high)
	case m.N == 8:
		return s.shuffleHalves(a, m)
	}
	for i := range m.N {
		m.Lanes[i] ^= 1 // an undefined lane stays negative
	}
	words, ok := m.Widened()
	if !ok {
		return 0
	}
	high := s.sseImm(opPsllwImm, a, 0, 8)
	low := s.sseImm(opPsrlwImm, a, 0, 8)
	swapped := s.sse(opPor, high, low)
	return s.shuffleLanes(swapped, swapped, words)
}

// splatLane repeats one of n lanes. Unpacking a vector with itself doubles each lane, which leaves a splat
// of wider ones.
func (s *selector) splatLane(a mir.Reg, n, lane int) mir.Reg {
	wide := lower.ShuffleMask{N: n / 2}
	unpack := unpacks[lane/wide.N] + laneVariant(ir.Int(128/n))
	doubled := s.sse(unpack, a, a)
	for i := range wide.N {
		wide.Lanes[i] = int8(lane % wide.N)
	}
	return s.shuffleLanes(doubled, doubled, wide)
}

// shuffleHalves shuffles words if each half of the result comes from one half of the source, and otherwise
// returns zero.
func (s *selector) shuffleHalves(a mir.Reg, m lower.ShuffleMask) mir.Reg {
	// from is the first source lane for each half of the result.
	from := [2]int{0, 4}
	for i, pick := range m.Lanes[:m.N] {
		if pick >= 0 {
			from[i/4] = int(pick) & 4
		}
	}
	if !m.Matches(false, func(i int) int { return from[i/4] | int(m.Lanes[i])&3 }) {
		return 0
	}
	if from != [2]int{0, 4} {
		low, high := int32(from[0]/2), int32(from[1]/2)
		a = s.sseImm(opPshufd, 0, a, shuffleImm(low, low+1, high, high+1))
	}
	for half, op := range [...]mir.Op{opPshuflw, opPshufhw} {
		if order := maskImm(&m, 4*half); order != shuffleImm(0, 1, 2, 3) {
			a = s.sseImm(op, 0, a, order)
		}
	}
	return a
}

// shuffleThroughMemory stores both sources, and gathers the result a word at a time with pinsrw.
func (s *selector) shuffleThroughMemory(a, b mir.Reg, m lower.ShuffleMask) mir.Reg {
	memory := s.ScratchMemory()
	s.StoreReg(ir.V2I64, a, memory)
	if a != b {
		s.StoreReg(ir.V2I64, b, memory.Plus(16))
	}
	result := a
	for word := range int32(8) {
		var insert mir.Inst
		if m.N == 8 {
			pick := int32(m.Lanes[word])
			if pick < 0 || pick == word {
				continue
			}
			insert = memory.Plus(2*pick).With(opPinsrw, 0, result)
		} else {
			low, high := int32(m.Lanes[2*word]), int32(m.Lanes[2*word+1])
			if low < 0 && high < 0 {
				continue
			}
			pair := s.loadBytePair(memory.Plus(max(low, 0)), memory.Plus(max(high, 0)))
			insert = mir.Inst{Op: opPinsrw, Use: [3]mir.Reg{result, pair}}
		}
		insert.SetImm(word)
		result = s.EmitDef(mir.Vector, insert)
	}
	return result
}

// loadBytePair makes a word of two bytes in memory.
func (s *selector) loadBytePair(low, high mir.Address) mir.Reg {
	top := s.Load(ir.I8, high, false)
	top = s.aluImm(opShlImm, 4, top, 8)
	bottom := s.Load(ir.I8, low, false)
	return s.alu(opOr, 4, top, bottom)
}
