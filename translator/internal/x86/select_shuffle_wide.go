package x86

import (
	"slices"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// Shuffles of 256 bits. Most instructions keep each byte in its half. Only a few cross over: those that move whole
// halves, and with AVX2 broadcasts and the permutations of one source's qwords or dwords. So a mask is split into
// a part that crosses and one that does not, in either order:
//
//	the even words of a and b     pack, which leaves the qwords a0 b0 a1 b1, and then vpermq
//	a and b interleaved           unpack the low and the high words, and concatenate the low halves of those
//	the bytes of a, reversed      swap the halves, and then pshufb
//
// No one way is best for all masks, so the selector tries each that applies, and keeps the cheapest.

// wideShuffle selects a Shuffle whose sources or result are wide.
func (s *selector) wideShuffle(in *ir.Inst) mir.Reg {
	defer s.useWide(s.useWide(true))
	m := byteMaskOf(s.F, in)
	size := in.Type.Bits() / 8
	var a, b mir.Reg
	if isSplat := m.all(func(i, pick int) bool { return pick == i%size }); isSplat && m[size] >= 0 {
		a = s.splatSource(in.A)
	} else {
		a = s.shuffleSource(in.A)
	}
	b = a
	if in.B != in.A && m.uses(1) {
		b = s.shuffleSource(in.B)
	}
	if !isWide(in.Type) {
		// The legalizer takes halves of every wide mask, mostly for nothing, so those skip the search.
		for h := range 2 {
			if m.all(func(i, pick int) bool { return pick == i+h*halfBytes }) {
				return s.half(a, h)
			}
		}
		return s.cheapest(
			func() mir.Reg { return s.shuffleToHalf(a, b, m, 0) },
			func() mir.Reg { return s.shuffleAcross(a, b, m) },
		)
	}
	r := s.shuffleAcross(a, b, m)
	if !isWide(s.F.TypeOf(in.A)) && (r == a || r == b) {
		return s.zeroExtend(r)
	}
	return r
}

// shuffleAcross does any mask.
func (s *selector) shuffleAcross(a, b mir.Reg, m byteMask) mir.Reg {
	a, b = usedSources(a, b, &m)
	if a == b && m.isBlend() {
		return a
	}
	return s.cheapest(
		func() mir.Reg { return s.broadcast(a, m) },
		func() mir.Reg { return s.ifInHalves(a, b, m) },
		func() mir.Reg { return s.moveHalvesLast(a, b, m) },
		func() mir.Reg { return s.shuffleEachHalf(a, b, m) },
		func() mir.Reg { return s.moveHalvesFirst(a, b, m) },
		func() mir.Reg { return s.permuteLast(a, b, m, 8) },
		func() mir.Reg { return s.permuteLast(a, b, m, 4) },
		func() mir.Reg { return s.permuteQwordsFirst(a, b, m) },
		func() mir.Reg { return s.permute(a, b, m) },
		func() mir.Reg {
			if a == b {
				return 0
			}
			return s.cheapest(
				func() mir.Reg { return s.blendAndShuffle(a, b, m, s.shuffleAcross) },
				func() mir.Reg { return s.shuffleEachAndBlend(a, b, m, s.shuffleAcross) },
			)
		},
	)
}

func (s *selector) ifInHalves(a, b mir.Reg, m byteMask) mir.Reg {
	if !m.staysInHalves() {
		return 0
	}
	return s.shuffleInHalves(a, b, m)
}

// broadcast matches a mask that repeats the first lane of a, of any size up to 8 bytes.
func (s *selector) broadcast(a mir.Reg, m byteMask) mir.Reg {
	if !s.features.Has(cpu.AVX2) {
		return 0
	}
	for variant := range mir.Op(4) {
		if m.all(func(i, pick int) bool { return pick == i%(1<<variant) }) {
			return s.sse(opVpbroadcastb+variant, 0, a)
		}
	}
	return 0
}

// permute matches a shuffle of one source's qwords or dwords.
func (s *selector) permute(a, b mir.Reg, m byteMask) mir.Reg {
	if a != b || !s.features.Has(cpu.AVX2) {
		return 0
	}
	if m.isBlend() {
		return a
	}
	if qwords, ok := m.inUnits(8); ok {
		imm := shuffleImm(int32(qwords[0]), int32(qwords[1]), int32(qwords[2]), int32(qwords[3]))
		return s.sseImm(opVpermq, 0, a, imm)
	}
	dwords, ok := m.inUnits(4)
	if !ok {
		return 0
	}
	var indices [wideBytes]byte
	for i, pick := range dwords[:8] {
		indices[4*i] = byte(max(pick, 0))
	}
	return s.sse(opVpermd, s.vectorConstant(indices[:]), a)
}

// usedUnits lists, in ascending order, the lanes of so many bytes that half h of the result draws on.
func usedUnits(buffer []int, m *byteMask, h, size int) []int {
	for _, pick := range m[h*halfBytes:][:halfBytes] {
		if pick >= 0 && !slices.Contains(buffer, int(pick)/size) {
			buffer = append(buffer, int(pick)/size)
		}
	}
	slices.Sort(buffer)
	return buffer
}

// shuffleEachHalf computes the two halves of the result apart. It does any mask.
func (s *selector) shuffleEachHalf(a, b mir.Reg, m byteMask) mir.Reg {
	low := s.shuffleToHalf(a, b, m, 0)
	high := s.shuffleToHalf(a, b, m, 1)
	switch {
	case low == 0:
		return s.concatenate(high, high)
	case high == 0 || high == s.zeroSource:
		return s.zeroExtend(low)
	}
	return s.concatenate(low, high)
}

// shuffleToHalf computes half h of the result from the halves of the sources. It returns zero if that is undefined.
func (s *selector) shuffleToHalf(a, b mir.Reg, m byteMask, h int) mir.Reg {
	defer s.useWide(s.useWide(false))
	var buffer [4]int
	halves := usedUnits(buffer[:0], &m, h, halfBytes)
	own := undefinedMask
	copy(own[:halfBytes], m[h*halfBytes:])
	// gather puts in their places the bytes of one or two halves.
	gather := func(halves []int) mir.Reg {
		source := func(half int) mir.Reg { return s.half([...]mir.Reg{a, b}[half/2], half%2) }
		first := source(halves[0])
		return s.shuffleInHalves(first, source(halves[len(halves)-1]), own.mapped(func(_, pick int) int {
			if i := slices.Index(halves, pick/halfBytes); i >= 0 {
				return i*inSecond + pick%halfBytes
			}
			return -1
		}))
	}
	switch {
	case len(halves) == 0:
		return 0
	case len(halves) <= 2:
		return gather(halves)
	}
	first := gather(halves[:2])
	return s.blend(first, gather(halves[2:]), own.mapped(func(i, pick int) int {
		return slices.Index(halves, pick/halfBytes)/2*inSecond + i
	}))
}

// moveHalvesFirst applies if each half of the result draws on at most two halves of the sources. It brings those to
// where they are needed, in two registers.
func (s *selector) moveHalvesFirst(a, b mir.Reg, m byteMask) mir.Reg {
	// halves[r][h] is the half of the sources that goes to half h of register r, or negative.
	halves := [2][2]int{{-1, -1}, {-1, -1}}
	for h := range 2 {
		var buffer [4]int
		used := usedUnits(buffer[:0], &m, h, halfBytes)
		if len(used) > 2 {
			return 0
		}
		// Those that are in place already share a register, if they can.
		if len(used) == 2 && used[1]%2 == h && used[0]%2 != h {
			slices.Reverse(used)
		}
		for r, half := range used {
			halves[r][h] = half
		}
	}
	first := s.moveHalves(a, b, halves[0])
	second := first
	if halves[1] != [2]int{-1, -1} {
		second = s.moveHalves(a, b, halves[1])
	}
	return s.shuffleInHalves(first, second, m.mapped(func(i, pick int) int {
		inPlace := i&halfBytes + pick%halfBytes
		if halves[0][i/halfBytes] == pick/halfBytes {
			return inPlace
		}
		return inSecond + inPlace
	}))
}

// moveHalvesLast applies if each half of the result comes from low halves only, or from high ones only. It makes each
// where its bytes are, in a register of its own. The low and the high result of an interleave share those two.
func (s *selector) moveHalvesLast(a, b mir.Reg, m byteMask) mir.Reg {
	var made [2]mir.Reg
	var halves [2]int
	for h := range 2 {
		picks := m[h*halfBytes:][:halfBytes]
		from := sourceHalf(picks)
		if from < 0 {
			return 0
		}
		own := undefinedMask
		copy(own[from*halfBytes:], picks)
		made[h], halves[h] = s.shuffleInHalves(a, b, own), 2*h+from
	}
	return s.moveHalves(made[0], made[1], halves)
}

// sourceHalf is 0 if all the defined picks are from low halves, and 1 if all are from high ones. It is negative if
// they are from both, or if there is none.
func sourceHalf(picks []int8) int {
	some := slices.Max(picks)
	crosses := func(pick int8) bool { return pick >= 0 && pick&halfBytes != some&halfBytes }
	if some < 0 || slices.ContainsFunc(picks, crosses) {
		return -1
	}
	return int(some) / halfBytes % 2
}

// moveHalves makes a register of two of the sources' four halves. One of the two may be negative, for any.
func (s *selector) moveHalves(a, b mir.Reg, halves [2]int) mir.Reg {
	const zeros = 8
	low, high := halves[0], halves[1]
	if low < 0 {
		low = high &^ 1
	} else if high < 0 {
		high = low | 1
	}
	lowSource, highSource := [...]mir.Reg{a, b}[low/2], [...]mir.Reg{a, b}[high/2]
	switch {
	case low%2 == 0 && high%2 == 1:
		return s.blend(lowSource, highSource, makeMask(func(i int) int { return i/halfBytes*inSecond + i }))
	case low%2 == 0:
		return s.concatenate(lowSource, highSource)
	case lowSource == s.zeroSource:
		return s.sseImm(opVperm2f128, highSource, highSource, int32(high%2<<4|zeros))
	case highSource == s.zeroSource:
		return s.sseImm(opVperm2f128, lowSource, lowSource, zeros<<4|1)
	}
	return s.sseImm(opVperm2f128, lowSource, highSource, int32((2+high%2)<<4|1))
}

// permuteLast applies if each of the result's lanes of so many bytes comes from low halves only, or from high ones
// only. It makes the lane in that half, and then moves it to its place.
func (s *selector) permuteLast(a, b mir.Reg, m byteMask, size int) mir.Reg {
	if !s.features.Has(cpu.AVX2) {
		return 0
	}
	inHalves, order := undefinedMask, undefinedMask
	var filled [2]int
	for lane := 0; lane < wideBytes; lane += size {
		picks := m[lane:][:size]
		if slices.Max(picks) < 0 {
			continue
		}
		h := sourceHalf(picks)
		if h < 0 || filled[h] == halfBytes {
			return 0
		}
		at := h*halfBytes + filled[h]
		filled[h] += size
		copy(inHalves[at:], picks)
		for i := range size {
			order[lane+i] = int8(at + i)
		}
	}
	r := s.shuffleInHalves(a, b, inHalves)
	return s.permute(r, r, order)
}

// permuteQwordsFirst applies if each half of the result draws on at most two qwords of each source. It brings those
// to that half.
func (s *selector) permuteQwordsFirst(a, b mir.Reg, m byteMask) mir.Reg {
	if !s.features.Has(cpu.AVX2) {
		return 0
	}
	sources := [...]mir.Reg{a, b}
	var used [2][2][]int
	var buffers [2][2][4]int
	for source := range sources {
		own := m.from(source)
		for h := range 2 {
			used[source][h] = usedUnits(buffers[source][h][:0], &own, h, 8)
			if len(used[source][h]) > 2 {
				return 0
			}
		}
		sources[source] = s.permute(sources[source], sources[source], makeMask(func(i int) int {
			if qwords := used[source][i/halfBytes]; i/8%2 < len(qwords) {
				return 8*qwords[i/8%2] + i%8
			}
			return -1
		}))
	}
	return s.shuffleInHalves(sources[0], sources[1], m.mapped(func(i, pick int) int {
		qword := slices.Index(used[pick/inSecond][i/halfBytes], pick%inSecond/8)
		return pick&inSecond + i&halfBytes + 8*qword + pick%8
	}))
}
