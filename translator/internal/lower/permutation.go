package lower

import "slices"

// A Permutation is a shuffle of a kind that vector units commonly have one instruction for.
type Permutation struct {
	Kind      PermutationKind
	LaneBytes uint8
	// Swaps is set if it takes the two sources in the other order.
	Swaps bool
	// N and From are as the kind says.
	N, From int
}

// A PermutationKind is a kind of Permutation.
type PermutationKind uint8

// The kinds.
const (
	NoPermutation PermutationKind = iota
	Identity                      // the first source
	Splat                         // its lane N in every lane
	Zip                           // the low (N is 0) or the high (1) halves of the sources, interleaved
	Unzip                         // their even or odd lanes, one source after the other
	Transpose                     // their even or odd lanes, interleaved
	Window                        // the lanes of both from N on
	Reverse                       // the first, reversed within each group of N bytes, at most eight
	ReplaceLane                   // the first, with its lane N replaced by the lane From of the two
)

// AsPermutation classifies a shuffle, with its sources in either order, and again on lanes twice as wide if it moves
// them in pairs. With oneSource, the two are the same, and the mask names only the first.
func (m ShuffleMask) AsPermutation(oneSource bool) Permutation {
	for canWiden := true; canWiden && m.N >= 2; m, canWiden = m.Widened() {
		p := m.classify(oneSource)
		if p.Kind == NoPermutation && !oneSource {
			swapped := m.Swapped()
			p = swapped.classify(false)
			p.Swaps = true
		}
		if p.Kind != NoPermutation {
			p.LaneBytes = uint8(m.LaneBytes())
			return p
		}
	}
	return Permutation{}
}

func (m *ShuffleMask) interleaves(oneSource bool, half int) bool {
	return m.Matches(oneSource, func(i int) int { return half*m.N/2 + i/2 + i%2*m.N })
}

func (m *ShuffleMask) classify(oneSource bool) Permutation {
	if m.IsIdentity() {
		return Permutation{Kind: Identity}
	}
	first := slices.IndexFunc(m.Lanes[:m.N], func(pick int8) bool { return pick >= 0 })
	pick := int(m.Lanes[first])
	if pick < m.N && m.IsSplatOf(pick) {
		return Permutation{Kind: Splat, N: pick}
	}
	for n := range 2 {
		switch {
		case m.interleaves(oneSource, n):
			return Permutation{Kind: Zip, N: n}
		case m.Matches(oneSource, func(i int) int { return 2*i + n }):
			return Permutation{Kind: Unzip, N: n}
		case m.Matches(oneSource, func(i int) int { return i&^1 + n + i%2*m.N }):
			return Permutation{Kind: Transpose, N: n}
		}
	}
	if distance := (pick - first) & (m.N - 1); m.Matches(oneSource, func(i int) int { return i + distance }) {
		return Permutation{Kind: Window, N: distance}
	}
	for group := 2 * m.LaneBytes(); group <= 8; group *= 2 {
		if m.Matches(false, func(i int) int { return i ^ (group/m.LaneBytes() - 1) }) {
			return Permutation{Kind: Reverse, N: group}
		}
	}
	return m.replacedLane()
}

func (m *ShuffleMask) replacedLane() (p Permutation) {
	for i, pick := range m.Lanes[:m.N] {
		switch {
		case pick < 0 || int(pick) == i:
		case p.Kind == ReplaceLane:
			return Permutation{}
		default:
			p = Permutation{Kind: ReplaceLane, N: i, From: int(pick)}
		}
	}
	return p
}

// Bytes is the same shuffle of bytes, as indices into the two sources. An undefined byte has one beyond them.
func (m *ShuffleMask) Bytes() (indices [16]byte) {
	size := m.LaneBytes()
	for i := range indices {
		indices[i] = byte(int(m.Lanes[i/size])*size + i%size)
	}
	return indices
}
