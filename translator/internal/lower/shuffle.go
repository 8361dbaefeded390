package lower

import "example.com/sz/translator/internal/ir"

// This file matches the masks of shuffles of 16 bytes.

// A ShuffleMask gives, for each of N lanes, the lane that it takes from two sources: those below N are
// the first's, and the rest the second's. A negative lane is undefined.
type ShuffleMask struct {
	Lanes [16]int8
	N     int
}

// Matches reports whether each defined lane is the one that a pattern gives. With oneSource, a lane of the
// pattern's second source also matches that of the first.
func (m *ShuffleMask) Matches(oneSource bool, pattern func(lane int) int) bool {
	for i, pick := range m.Lanes[:m.N] {
		if want := pattern(i); pick >= 0 && int(pick) != want && (!oneSource || int(pick) != want-m.N) {
			return false
		}
	}
	return true
}

// IsIdentity reports whether the result is the first source.
func (m *ShuffleMask) IsIdentity() bool { return m.Matches(false, func(i int) int { return i }) }

// IsSplatOf reports whether the result repeats one lane.
func (m *ShuffleMask) IsSplatOf(lane int) bool {
	return m.Matches(false, func(int) int { return lane })
}

// LaneBytes is the size of one lane.
func (m *ShuffleMask) LaneBytes() int { return 16 / m.N }

// Widened is the same shuffle of lanes twice as wide, if it moves them in aligned pairs.
func (m *ShuffleMask) Widened() (wide ShuffleMask, ok bool) {
	wide.N = m.N / 2
	for i := range wide.N {
		low, high := m.Lanes[2*i], m.Lanes[2*i+1]
		isMisaligned := low >= 0 && low%2 != 0 || high >= 0 && high%2 != 1
		isApart := low >= 0 && high >= 0 && high != low+1
		if isMisaligned || isApart {
			return wide, false
		}
		wide.Lanes[i] = max(low, high) >> 1
	}
	return wide, true
}

// MaskOf returns a shuffle's mask and its sources. If it uses just one, both are that.
func (b *Builder) MaskOf(in *ir.Inst) (m ShuffleMask, first, second ir.Value) {
	m.N = in.Type.Lanes()
	var used [2]bool
	for i, pick := range b.F.Mask(in) {
		m.Lanes[i] = int8(pick)
		if pick != ir.UndefinedLane {
			used[int(pick)/m.N] = true
		}
	}
	switch {
	case !used[0]:
		return m, in.B, in.B
	case !used[1]:
		return m, in.A, in.A
	}
	return m, in.A, in.B
}

// MergeSources makes all lanes come from the first source, which is the same as the second.
func (m *ShuffleMask) MergeSources() {
	for i, pick := range m.Lanes[:m.N] {
		if int(pick) >= m.N {
			m.Lanes[i] -= int8(m.N)
		}
	}
}

// Swapped is the same shuffle with its sources exchanged.
func (m *ShuffleMask) Swapped() ShuffleMask {
	swapped := *m
	for i := range m.N {
		swapped.Lanes[i] ^= int8(m.N) // an undefined lane stays negative
	}
	return swapped
}
