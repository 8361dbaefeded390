package x86

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
)

// A byteMask is a shuffle of up to 32 bytes. Each entry is a byte of the first source, or from inSecond on a byte of
// the second, or negative if it is undefined. A source or a result of 16 bytes is a low half.
type byteMask [wideBytes]int8

const inSecond = wideBytes

var undefinedMask = byteMask(slices.Repeat([]int8{-1}, wideBytes))

// makeMask is the mask with the entries that pick gives.
func makeMask(pick func(i int) int) (m byteMask) {
	for i := range m {
		m[i] = int8(max(pick(i), -1))
	}
	return m
}

// byteMaskOf is the mask of a Shuffle.
func byteMaskOf(f *ir.Func, in *ir.Inst) byteMask {
	lanes := f.Mask(in)
	n := f.TypeOf(in.A).Lanes()
	size := in.Type.Bits() / 8
	return makeMask(func(i int) int {
		if i/size >= len(lanes) || lanes[i/size] == ir.UndefinedLane {
			return -1
		}
		lane := int(lanes[i/size])
		return lane/n*inSecond + lane%n*size + i%size
	})
}

// inEachHalf is the mask that does a shuffle of 16 bytes in each half of so many.
func inEachHalf(m *lower.ShuffleMask, bytes int) byteMask {
	size := m.LaneBytes()
	return makeMask(func(i int) int {
		lane := int(m.Lanes[i%halfBytes/size])
		if i >= bytes || lane < 0 {
			return -1
		}
		return lane/m.N*inSecond + i&halfBytes + lane%m.N*size + i%size
	})
}

// repeated is the inverse of inEachHalf, for a mask that staysInHalves. It fails if the halves differ.
func (m *byteMask) repeated() (half lower.ShuffleMask, ok bool) {
	half.N = halfBytes
	for i := range halfBytes {
		low, high := m[i], m[i+halfBytes]
		if low >= 0 && high >= 0 && high != low+halfBytes {
			return half, false
		}
		half.Lanes[i] = -1
		if pick := max(low, high); pick >= 0 {
			half.Lanes[i] = pick/inSecond*halfBytes + pick%halfBytes
		}
	}
	return half, true
}

// all reports whether a condition holds for each defined entry.
func (m *byteMask) all(holds func(i, pick int) bool) bool {
	for i, pick := range m {
		if pick >= 0 && !holds(i, int(pick)) {
			return false
		}
	}
	return true
}

// mapped changes each defined entry.
func (m *byteMask) mapped(change func(i, pick int) int) byteMask {
	return makeMask(func(i int) int {
		if m[i] < 0 {
			return -1
		}
		return change(i, int(m[i]))
	})
}

// uses reports whether any byte comes from the first (0) or the second (1) source.
func (m *byteMask) uses(source int) bool {
	return !m.all(func(_, pick int) bool { return pick/inSecond != source })
}

// isBlend reports whether each byte stays in its place.
func (m *byteMask) isBlend() bool { return m.all(func(i, pick int) bool { return pick%inSecond == i }) }

func (m *byteMask) staysInHalves() bool {
	return m.all(func(i, pick int) bool { return pick&halfBytes == i&halfBytes })
}

// from is the shuffle of one source that puts its bytes in their places.
func (m *byteMask) from(source int) byteMask {
	return m.mapped(func(_, pick int) int {
		if pick/inSecond != source {
			return -1
		}
		return pick % inSecond
	})
}

// asBlend is the blend that takes each byte from the source that m takes it from.
func (m *byteMask) asBlend() byteMask {
	return m.mapped(func(i, pick int) int { return pick&inSecond + i })
}

// separated is the blend, and the shuffle of its result, that together do m. It fails if two bytes need one place.
func (m *byteMask) separated() (blend, order byteMask, ok bool) {
	blend = undefinedMask
	ok = m.all(func(_, pick int) bool {
		place := &blend[pick%inSecond]
		isFree := *place < 0 || int(*place) == pick
		*place = int8(pick)
		return isFree
	})
	return blend, m.mapped(func(_, pick int) int { return pick % inSecond }), ok
}

// inUnits is the same shuffle of lanes of so many bytes, in the first entries. It fails unless bytes move in those.
func (m *byteMask) inUnits(size int) (lanes byteMask, ok bool) {
	lanes = undefinedMask
	ok = m.all(func(i, pick int) bool {
		lane := &lanes[i/size]
		agrees := pick%size == i%size && (*lane < 0 || int(*lane) == pick/size)
		*lane = int8(pick / size)
		return agrees
	})
	return lanes, ok
}
