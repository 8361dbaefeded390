package legalize

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// shuffle picks lanes of a and then b, for any shapes.
func (l *Legalizer) shuffle(a, b ir.Value, mask []ir.Value) ir.Value {
	from := l.typeOf(a)
	to, n := ir.Vector(len(mask), from.Element()), ir.Value(from.Lanes())
	switch l.formOf(from) {
	case asMask:
		lanes := l.nativeMask(a)
		return l.newMask(l.shuffle(lanes, l.maskAs(b, l.typeOf(lanes)), mask))
	case asLanes:
		return l.lanewise(to, func(i int) ir.Value {
			if mask[i] == ir.UndefinedLane {
				return l.lane(a, 0)
			}
			return l.lane([...]ir.Value{a, b}[mask[i]/n], int(mask[i]%n))
		})
	}
	if inSteps := l.shuffleByFours(a, b, mask); inSteps != 0 {
		return inSteps
	}
	operands := [...][]ir.Value{l.parts(a), l.parts(b)}
	return l.build(to, func(chunk int, register ir.Type) ir.Value {
		width := ir.Value(register.Lanes())
		// sources lists the registers that this one draws on, and picks numbers their lanes in turn.
		sources := l.temp(int(width))[:0]
		picks := l.each(int(width), func(i int) ir.Value {
			i += chunk * int(width)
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
		return l.gather(register, sources, picks)
	})
}

// shuffleByFours interleaves four streams, or takes one of four apart, in two steps that each deal with two.
// Those are the shuffles of a loop over pixels. For any other it gives zero.
func (l *Legalizer) shuffleByFours(a, b ir.Value, mask []ir.Value) ir.Value {
	n, lanes := len(mask), l.typeOf(a).Lanes()
	if n < 4 || l.typeOf(a).Bits() > 16 || slices.Contains(mask, ir.UndefinedLane) {
		return 0
	}
	interleaves, strides := n >= 16 && n%4 == 0, mask[0] < 4 && 2*lanes >= 4*n
	for i, pick := range mask {
		interleaves = interleaves && int(pick) == i%4*(n/4)+i/4
		strides = strides && pick == mask[0]+4*ir.Value(i)
	}
	switch first := int(mask[0]); {
	case interleaves:
		even, odd := l.pick(a, b, n/2, func(i int) int { return int(mask[2*i]) }), l.pick(a, b, n/2, func(i int) int { return int(mask[2*i+1]) })
		return l.pick(even, odd, n, func(i int) int { return i/2 + i%2*n/2 })
	case strides:
		half := l.pick(a, b, 2*n, func(i int) int { return 2*i + first%2 })
		return l.pick(half, half, n, func(i int) int { return 2*i + first/2 })
	}
	return 0
}

// gather merges the wanted lanes of each source in turn into the result so far.
func (l *Legalizer) gather(register ir.Type, sources, picks []ir.Value) ir.Value {
	if len(sources) == 0 {
		return l.zero(register)
	}
	width, result := register.Lanes(), sources[0]
	for s := min(1, len(sources)-1); s < len(sources); s++ {
		result = l.permute(result, sources[s], func(i int) int {
			switch source, lane := int(picks[i])/width, int(picks[i])%width; {
			case source > s:
				return -1
			case source == s && s > 0:
				return width + lane
			case s <= 1:
				return lane
			}
			return i
		})
	}
	return result
}

// permute is a shuffle of two registers. A negative pick leaves the lane undefined.
func (l *Legalizer) permute(a, b ir.Value, pick func(lane int) int) ir.Value {
	t := l.typeOf(a)
	isIdentity := true
	mask := l.each(t.Lanes(), func(i int) ir.Value {
		p := pick(i)
		isIdentity = isIdentity && (p == i || p < 0)
		return ir.Value(max(p, -1))
	})
	if isIdentity {
		return a
	}
	return l.emit(ir.MakeShuffle(t, a, b, l.f.NewList(mask...)))
}

// slice is n lanes of a vector, from one on. Those past its end are undefined.
func (l *Legalizer) slice(vector ir.Value, first, n int) ir.Value {
	return l.pick(vector, vector, n, func(i int) int {
		if first+i >= l.typeOf(vector).Lanes() {
			return -1
		}
		return first + i
	})
}

// pick is a shuffle of n lanes whose mask a function gives. A negative pick leaves the lane undefined.
func (l *Legalizer) pick(a, b ir.Value, n int, lane func(i int) int) ir.Value {
	return l.shuffle(a, b, l.each(n, func(i int) ir.Value { return ir.Value(max(lane(i), -1)) }))
}

// doubleLanes widens integer lanes by interleaving them with their upper halves.
func (l *Legalizer) doubleLanes(low, high ir.Value) ir.Value {
	from, lows, highs := l.typeOf(low), l.parts(low), l.parts(high)
	n := chunkType(from).Lanes()
	return l.build(from.With(ir.Int(2*from.Bits())), func(i int, register ir.Type) ir.Value {
		return l.bitcast(l.permute(lows[i/2], highs[i/2], func(lane int) int { return i%2*n/2 + lane/2 + lane%2*n }), register)
	})
}

// halveLanes truncates integer lanes by keeping every other half.
func (l *Legalizer) halveLanes(a ir.Value) ir.Value {
	from, chunks := l.typeOf(a), l.parts(a)
	return l.build(from.With(ir.Int(from.Bits()/2)), func(i int, register ir.Type) ir.Value {
		first, second := chunks[2*i], chunks[min(2*i+1, len(chunks)-1)]
		return l.permute(l.bitcast(first, register), l.bitcast(second, register), func(lane int) int { return 2 * lane })
	})
}
