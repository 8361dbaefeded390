package legalize

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// This file lowers shuffles.
//
// A shufflevector may have any number of lanes, and its result another number. A legal shuffle takes two
// registers and gives one of the same type. So each register of the result is made on its own: find the source
// registers that it draws on, and merge them one at a time. For a and b of <8 x i32>, in two registers each:
//
//	lanes 0, 5, 9, 1    draw on a.low, a.high and b.low
//	                    t = shuffle a.low, a.high, [0, 5, undefined, 1]
//	                    shuffle t, b.low, [0, 1, 5, 3]
//
// The selector then finds instructions for each mask.

// undefinedPick, like any negative number, leaves a lane undefined in the masks that functions compute.
const undefinedPick = -1

// maskLane is the entry of an ir.Shuffle's mask for a pick.
func maskLane(pick int) ir.Value {
	if pick < 0 {
		return ir.UndefinedLane
	}
	return ir.Value(pick)
}

// shuffle lowers a shuffle of any shapes. The mask numbers the lanes of a, and then those of b.
func (l *Legalizer) shuffle(a, b ir.Value, mask []ir.Value) ir.Value {
	from := l.typeOf(a)
	to := ir.Vector(len(mask), from.Element())
	n := ir.Value(from.Lanes())
	switch l.formOf(from) {
	case asMask:
		lanes := l.wideMask(a)
		return l.newMask(l.shuffle(lanes, l.maskAs(b, l.typeOf(lanes)), mask))
	case asLanes:
		return l.scalarize(to, func(i int) ir.Value {
			if mask[i] == ir.UndefinedLane {
				return l.lane(a, 0)
			}
			return l.lane([...]ir.Value{a, b}[mask[i]/n], int(mask[i]%n))
		})
	}
	inSteps := l.shuffleByFours(a, b, mask)
	if inSteps == 0 {
		inSteps = l.shuffleByThrees(a, b, mask)
	}
	if inSteps != 0 {
		return inSteps
	}
	operands := [...][]ir.Value{l.parts(a), l.parts(b)}
	width := ir.Value(l.chunkType(from).Lanes())
	return l.buildParts(to, func(chunk int, register ir.Type) ir.Value {
		// sources lists the registers that this one draws on, and picks indexes the concatenation of their lanes.
		sources := l.tempValues(register.Lanes())[:0]
		picks := l.makeValues(register.Lanes(), func(i int) ir.Value {
			i += chunk * register.Lanes()
			if i >= len(mask) || mask[i] == ir.UndefinedLane {
				return ir.UndefinedLane
			}
			lane := mask[i] % n
			source := operands[mask[i]/n][lane/width]
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
			return ir.Value(slices.Index(sources, source))*width + lane%width
		})
		switch {
		case len(sources) == 0:
			return l.zero(register)
		case l.typeOf(sources[0]) == register && isRun(picks, 0, 1):
			return sources[0]
		case isWide(register) || isWide(l.typeOf(sources[0])):
			return l.mergeWideSources(register, sources, picks)
		}
		return l.mergeSources(register, sources, picks)
	})
}

// shuffleByFours lowers an interleave or deinterleave of factor 4 as two of factor 2. Those are the shuffles
// of a loop over pixels. For any other mask it returns zero.
func (l *Legalizer) shuffleByFours(a, b ir.Value, mask []ir.Value) ir.Value {
	n := len(mask)
	if n < 4 || l.typeOf(a).Bits() > 16 || slices.Contains(mask, ir.UndefinedLane) {
		return 0
	}
	if l.target.ByteShuffles == AnyOrder && slices.Max(mask) < ir.Value(l.chunkType(l.typeOf(a)).Lanes()) {
		return 0
	}
	interleaves := n >= 16 && n%4 == 0
	deinterleaves := mask[0] < 4 && 2*l.typeOf(a).Lanes() >= 4*n
	for i, pick := range mask {
		interleaves = interleaves && int(pick) == i%4*(n/4)+i/4
		deinterleaves = deinterleaves && pick == mask[0]+4*ir.Value(i)
	}
	switch first := int(mask[0]); {
	case interleaves:
		even := l.shuffleWith(a, b, n/2, func(i int) int { return int(mask[2*i]) })
		odd := l.shuffleWith(a, b, n/2, func(i int) int { return int(mask[2*i+1]) })
		return l.shuffleWith(even, odd, n, func(i int) int { return i/2 + i%2*n/2 })
	case deinterleaves:
		half := l.shuffleWith(a, b, 2*n, func(i int) int { return 2*i + first%2 })
		return l.shuffleWith(half, half, n, func(i int) int { return 2*i + first/2 })
	}
	return 0
}

// mergeSources makes one register from several. The first shuffle merges two sources, and each later one adds another.
func (l *Legalizer) mergeSources(register ir.Type, sources, picks []ir.Value) ir.Value {
	if len(sources) > 2 && l.target.ByteShuffles == AnyOrder {
		if blended := l.blendSources(sources, picks); blended != 0 {
			return blended
		}
	}
	width := register.Lanes()
	result := sources[0]
	for s := min(1, len(sources)-1); s < len(sources); s++ {
		result = l.shuffleRegisters(result, sources[s], func(i int) int {
			source, lane := int(picks[i])/width, int(picks[i])%width
			switch {
			case source > s: // a later source, or an undefined lane
				return undefinedPick
			case source == s && s > 0:
				return width + lane
			case s <= 1: // the first operand is still sources[0]
				return lane
			}
			return i // in place already
		})
	}
	return result
}

// blendSources is mergeSources if no two sources give the lane at one position. It blends them with each lane in its
// place, which is cheap, and then shuffles once. Otherwise it returns zero.
func (l *Legalizer) blendSources(sources, picks []ir.Value) ir.Value {
	width := len(picks)
	// owners is one more than the index of the source that gives each position, or zero.
	owners := l.tempValues(width)
	for _, pick := range picks {
		if pick == ir.UndefinedLane {
			continue
		}
		owner, position := pick/ir.Value(width)+1, int(pick)%width
		if owners[position] != 0 && owners[position] != owner {
			return 0
		}
		owners[position] = owner
	}
	blended := sources[0]
	for s := 1; s < len(sources); s++ {
		blended = l.shuffleRegisters(blended, sources[s], func(i int) int {
			switch owner := int(owners[i]) - 1; {
			case owner < 0 || owner > s:
				return undefinedPick
			case owner == s:
				return width + i
			}
			return i
		})
	}
	return l.shuffleRegisters(blended, blended, func(i int) int { return pickOf(picks[i]) % width })
}

// shuffleRegisters emits a shuffle of two registers, unless it is the identity.
func (l *Legalizer) shuffleRegisters(a, b ir.Value, pick func(lane int) int) ir.Value {
	return l.emitShuffle(l.typeOf(a), a, b, pick)
}

// emitShuffle is shuffleRegisters with a result of either size.
func (l *Legalizer) emitShuffle(t ir.Type, a, b ir.Value, pick func(lane int) int) ir.Value {
	mask := l.makeValues(t.Lanes(), func(i int) ir.Value { return maskLane(pick(i)) })
	if t == l.typeOf(a) && isRun(mask, 0, 1) {
		return a
	}
	return l.emit(ir.MakeShuffle(t, a, b, l.f.NewList(mask...)))
}

// subvector extracts n lanes of a vector, starting at first. Those outside it are undefined.
func (l *Legalizer) subvector(vector ir.Value, first, n int) ir.Value {
	return l.shuffleWith(vector, vector, n, func(i int) int {
		if first+i >= l.typeOf(vector).Lanes() {
			return undefinedPick
		}
		return first + i
	})
}

// shuffleWith lowers a shuffle of n lanes whose mask a function computes.
func (l *Legalizer) shuffleWith(a, b ir.Value, n int, lane func(i int) int) ir.Value {
	return l.shuffle(a, b, l.makeValues(n, func(i int) ir.Value { return maskLane(lane(i)) }))
}

// doubleLanes makes integer lanes of twice the width, by interleaving their low and high halves. None is wide.
func (l *Legalizer) doubleLanes(low, high ir.Value) ir.Value {
	from := l.typeOf(low)
	lows, highs := l.parts(low), l.parts(high)
	n := l.chunkType(from).Lanes()
	return l.buildParts(from.With(ir.Int(2*from.Bits())), func(i int, register ir.Type) ir.Value {
		first := i % 2 * n / 2
		interleave := func(lane int) int { return first + lane/2 + lane%2*n }
		return l.bitcast(l.shuffleRegisters(lows[i/2], highs[i/2], interleave), register)
	})
}

// halveLanes truncates integer lanes to half their width, by keeping every other half.
func (l *Legalizer) halveLanes(a ir.Value) ir.Value {
	from := l.typeOf(a)
	half := ir.Int(from.Bits() / 2)
	chunks := l.parts(a)
	return l.buildParts(from.With(half), func(i int, register ir.Type) ir.Value {
		first := l.withLanesOf(chunks[2*i], half)
		second := first
		if 2*i+1 < len(chunks) {
			second = l.withLanesOf(chunks[2*i+1], half)
		}
		return l.emitShuffle(register, first, second, func(lane int) int { return 2 * lane })
	})
}
