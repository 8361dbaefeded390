package x86

import (
	"slices"

	"example.com/sz/translator/internal/cpu"
	"example.com/sz/translator/internal/mir"
)

// This file selects the shuffles in which no byte leaves its half, with what SSSE3 and later extensions add: pshufb,
// which orders the bytes of one source, and blends, which merge two.

// shuffleInHalves does any mask that staysInHalves.
func (s *selector) shuffleInHalves(a, b mir.Reg, m byteMask) mir.Reg {
	a, b = usedSources(a, b, &m)
	if half, isRepeated := m.repeated(); isRepeated {
		return s.shuffleLanes(a, b, half)
	}
	if m.isBlend() {
		return s.blend(a, b, m)
	}
	if qwords, ok := m.inUnits(8); ok {
		if r := s.shuffleQwordPairs(a, b, qwords[:4]); r != 0 {
			return r
		}
	}
	return s.lookUpBytes(a, b, m)
}

// usedSources returns the sources of a mask. If it uses just one, both are that, and it changes the mask to match.
func usedSources(a, b mir.Reg, m *byteMask) (first, second mir.Reg) {
	switch {
	case !m.uses(1):
		return a, a
	case a != b && m.uses(0):
		return a, b
	}
	*m = m.mapped(func(_, pick int) int { return pick % inSecond })
	return b, b
}

// shuffleQwordPairs matches shufpd, which takes the even qwords from one source and the odd ones from the other.
func (s *selector) shuffleQwordPairs(a, b mir.Reg, qwords []int8) mir.Reg {
	sources := [...]mir.Reg{a, b}
	var operands [2]mir.Reg
	var imm int32
	for i, pick := range qwords {
		if pick < 0 {
			continue
		}
		source := sources[pick/4]
		if operands[i%2] != 0 && operands[i%2] != source {
			return 0
		}
		operands[i%2] = source
		imm |= int32(pick%2) << i
	}
	if operands[0] == 0 || operands[1] == 0 {
		return 0
	}
	return s.sseImm(opShufpd, operands[0], operands[1], imm)
}

// lookUpBytes does any mask that staysInHalves, with pshufb.
func (s *selector) lookUpBytes(a, b mir.Reg, m byteMask) mir.Reg {
	switch {
	case a == b || b == s.zeroSource:
		return s.orderBytes(a, m.from(0))
	case a == s.zeroSource:
		return s.orderBytes(b, m.from(1))
	}
	return s.cheapest(
		func() mir.Reg { return s.sse(opPor, s.orderBytes(a, m.from(0)), s.orderBytes(b, m.from(1))) },
		func() mir.Reg { return s.blendAndShuffle(a, b, m, s.shuffleInHalves) },
		func() mir.Reg { return s.shuffleEachAndBlend(a, b, m, s.shuffleInHalves) },
	)
}

// orderBytes is pshufb. Undefined bytes become zero.
func (s *selector) orderBytes(a mir.Reg, m byteMask) mir.Reg {
	var control [wideBytes]byte
	for i, pick := range m {
		control[i] = byte(pick % halfBytes)
	}
	return s.sse(opPshufb, a, s.vectorConstant(control[:s.vectorBytes()]))
}

// A shuffler selects a shuffle of two sources, which may be the same.
type shuffler func(a, b mir.Reg, m byteMask) mir.Reg

// blendAndShuffle merges the sources first, if their bytes need different places. Otherwise it returns zero.
func (s *selector) blendAndShuffle(a, b mir.Reg, m byteMask, shuffle shuffler) mir.Reg {
	blend, order, ok := m.separated()
	if !ok {
		return 0
	}
	blended := s.blend(a, b, blend)
	return shuffle(blended, blended, order)
}

// shuffleEachAndBlend puts the bytes of each source in their places, and then merges the two.
func (s *selector) shuffleEachAndBlend(a, b mir.Reg, m byteMask, shuffle shuffler) mir.Reg {
	if a != s.zeroSource {
		a = shuffle(a, a, m.from(0))
	}
	if b != s.zeroSource {
		b = shuffle(b, b, m.from(1))
	}
	return s.blend(a, b, m.asBlend())
}

// blend does a mask that isBlend.
func (s *selector) blend(a, b mir.Reg, m byteMask) mir.Reg {
	if a == b {
		return a
	}
	if r := s.blendByImmediate(a, b, m); r != 0 {
		return r
	}
	// The constant has ones for the bytes of the second source, unless that is zero.
	selected := 1
	if b == s.zeroSource {
		a, b = b, a
		selected = 0
	}
	var ones [wideBytes]byte
	for i, pick := range m {
		if pick >= 0 && int(pick)/inSecond == selected {
			ones[i] = 0xff
		}
	}
	mask := s.vectorConstant(ones[:s.vectorBytes()])
	switch {
	case a == s.zeroSource:
		return s.sse(opPand, b, mask)
	case s.features.Has(cpu.SSE41) && !s.splitsIntegers():
		return s.blendBySigns(opVpblendvb, a, b, mask)
	}
	return s.blendByBits(a, b, mask)
}

// blendByImmediate matches a blend of dwords, or one of words that is the same in each half, or else returns zero.
func (s *selector) blendByImmediate(a, b mir.Reg, m byteMask) mir.Reg {
	if !s.features.Has(cpu.SSE41) {
		return 0
	}
	// fromSecond has a bit for each of the first eight lanes that the second source gives.
	fromSecond := func(lanes []int8, perSource int8) (imm int32) {
		for i, pick := range lanes[:8] {
			if pick >= perSource {
				imm |= 1 << i
			}
		}
		return imm
	}
	if dwords, ok := m.inUnits(4); ok {
		return s.sseImm(opBlendps, a, b, fromSecond(dwords[:], 8))
	}
	bytes, isRepeated := m.repeated()
	if words, ok := bytes.Widened(); ok && isRepeated {
		return s.sseImm(opPblendw, a, b, fromSecond(words.Lanes[:], 8))
	}
	return 0
}

// cheapest tries several ways to select something, and keeps the best. One that does not apply returns zero.
func (s *selector) cheapest(ways ...func() mir.Reg) mir.Reg {
	out := s.Out
	insts, regs := len(out.Insts), len(out.Classes)
	constants, constraints := len(out.Constants), len(out.Constraints)
	best, lowest := -1, 0
	for i, way := range ways {
		if r := way(); r != 0 {
			if cost := shuffleCost(out.Insts[insts:], r); best < 0 || cost < lowest {
				best, lowest = i, cost
			}
		}
		out.Insts, out.Classes = out.Insts[:insts], out.Classes[:regs]
		out.Constants, out.Constraints = out.Constants[:constants], out.Constraints[:constraints]
		if best >= 0 && lowest <= simpleShuffle {
			break
		}
	}
	if best < 0 {
		return 0
	}
	return ways[best]()
}

// simpleShuffle is the cost of an instruction that moves bytes within each half.
const simpleShuffle = 2

// shuffleCost estimates the time of some instructions. A concatenation that only passes on halves is dead, and free.
func shuffleCost(insts []mir.Inst, result mir.Reg) (cost int) {
	for i := range insts {
		switch in := &insts[i]; in.Op {
		case mir.Copy, opMovaps, opLoadups, opBlendps, opPand, opPor, opPxor, opAndps, opOrps, opXorps:
			cost++
		case opVperm2f128:
			cost += simpleShuffle + 1
		case opVpermq, opVpermd:
			cost += 2 * simpleShuffle
		default:
			if in.Op != opVinsertf128 || in.Def == result || isRead(insts[i+1:], in.Def) {
				cost += simpleShuffle
			}
		}
	}
	return cost
}

func isRead(insts []mir.Inst, r mir.Reg) bool {
	return slices.ContainsFunc(insts, func(in mir.Inst) bool { return slices.Contains(in.Use[:], r) })
}
