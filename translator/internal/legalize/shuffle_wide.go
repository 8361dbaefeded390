package legalize

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file lowers the shuffles that have a wide register as a source or as the result. A legal one has two sources
// of one size, and a result of either. The functions take picks that index the concatenation of the sources' lanes.

// mergeWideSources makes one register from several, where either side is wide.
func (l *Legalizer) mergeWideSources(register ir.Type, sources, picks []ir.Value) ir.Value {
	narrow := narrowChunk(register)
	if isWide(l.typeOf(sources[0])) {
		hasManySources := len(sources) > 2
		switch halves, halfPicks := l.usedHalves(sources, picks, hasManySources && register == narrow); {
		case halves != nil && (register == narrow || len(halves) <= 2):
			sources, picks = halves, halfPicks
		case hasManySources && register.Bits() <= 16:
			sources, picks = l.alignHalves(sources, picks)
		}
	}
	if l.typeOf(sources[0]) == register {
		return l.mergeSources(register, sources, picks)
	}
	return l.emitShuffle(register, sources[0], sources[len(sources)-1], func(i int) int { return pickOf(picks[i]) })
}

// pickOf is the inverse of maskLane.
func pickOf(lane ir.Value) int {
	if lane == ir.UndefinedLane {
		return undefinedPick
	}
	return int(lane)
}

// usedHalves lists the halves that picks draw on, and the picks in terms of those. Unless it may extract them, it
// returns nil if any is not known.
func (l *Legalizer) usedHalves(sources, picks []ir.Value, extracts bool) (halves, halfPicks []ir.Value) {
	n := l.typeOf(sources[0]).Lanes() / 2
	byIndex := l.tempValues(2 * len(sources))
	halves = l.tempValues(2 * len(sources))[:0]
	halfPicks = l.tempList(picks...)
	for i, pick := range picks {
		if pick == ir.UndefinedLane {
			continue
		}
		index := int(pick) / n
		if byIndex[index] == 0 {
			byIndex[index] = l.knownHalf(sources[index/2], index%2)
		}
		if byIndex[index] == 0 && !extracts {
			return nil, nil
		}
		if byIndex[index] == 0 {
			byIndex[index] = l.half(sources[index/2], index%2)
		}
		if !slices.Contains(halves, byIndex[index]) {
			halves = append(halves, byIndex[index])
		}
		halfPicks[i] = ir.Value(slices.Index(halves, byIndex[index])*n + int(pick)%n)
	}
	return halves, halfPicks
}

// alignHalves moves whole halves, so that no lane has to cross from one half to the other afterwards. New source j
// has, in each half, the j-th of the old halves that this half of the result draws on. The three results of a
// shuffle with a stride of three get the same new sources, which are then computed once.
func (l *Legalizer) alignHalves(sources, picks []ir.Value) (aligned, alignedPicks []ir.Value) {
	n := len(picks) / 2
	var used [2][]ir.Value
	for h := range used {
		used[h] = l.tempValues(n)[:0]
		for _, pick := range picks[h*n:][:n] {
			if pick != ir.UndefinedLane && !slices.Contains(used[h], pick/ir.Value(n)) {
				used[h] = append(used[h], pick/ir.Value(n))
			}
		}
		slices.Sort(used[h])
	}
	aligned = l.makeValues(max(len(used[0]), len(used[1])), func(j int) ir.Value {
		// A half with no use for this source takes its neighbour's.
		var index [2]int
		for h := range index {
			if j < len(used[h]) {
				index[h] = int(used[h][j])
			} else {
				index[h] = int(used[1-h][j]) ^ 1
			}
		}
		low, high := sources[index[0]/2], sources[index[1]/2]
		return l.shuffleRegisters(low, high, func(i int) int {
			if i >= n && high != low {
				return 2*n + index[1]%2*n + i%n
			}
			return index[i/n]%2*n + i%n
		})
	})
	return aligned, l.makeValues(len(picks), func(i int) ir.Value {
		if picks[i] == ir.UndefinedLane {
			return ir.UndefinedLane
		}
		j := slices.Index(used[i/n], picks[i]/ir.Value(n))
		return ir.Value((2*j+i/n)*n + int(picks[i])%n)
	})
}
