package regalloc

import (
	"slices"

	"example.com/sz/translator/internal/mir"
)

// A slotter lets split bundles share a stack slot when one ends before the other starts.
type slotter struct {
	// flat has the segments of the split bundles, each one's together. Their first and last become
	// its bounds there, for a binary search.
	flat []segment
	// colorSlot is one more than the slot of each color, or zero until it is needed.
	colorSlot  []mir.SlotID
	freeColors [mir.NumClasses][]uint32
	// ends has the starts and ends of the bundles, as a position above a register.
	ends []uint64
}

func (a *Global) colorSlots() {
	const isStart = 1 << 32
	a.ends, a.colorSlot = a.ends[:0], a.colorSlot[:0]
	for _, v := range a.split {
		b, first := &a.bundles[v], uint32(len(a.flat))
		for s := b.first; s != 0; s = a.segments[s].next {
			a.flat = append(a.flat, a.segments[s])
		}
		b.first, b.last = first, uint32(len(a.flat))
		if b.constant == 0 {
			a.ends = append(a.ends, uint64(a.flat[first].from)<<33|isStart|uint64(v), uint64(a.flat[b.last-1].to)<<33|uint64(v))
		}
	}
	slices.Sort(a.ends)
	for class := range a.freeColors {
		a.freeColors[class] = a.freeColors[class][:0]
	}
	for _, end := range a.ends {
		b := &a.bundles[uint32(end)]
		switch free := &a.freeColors[b.class]; {
		case end&isStart == 0:
			*free = append(*free, b.color)
		case len(*free) > 0 && !a.f.ReturnsTwice:
			b.color, *free = (*free)[len(*free)-1], (*free)[:len(*free)-1]
		default:
			b.color, a.colorSlot = uint32(len(a.colorSlot)), append(a.colorSlot, 0)
		}
	}
}

func (a *Global) slotOf(b *bundle) mir.SlotID {
	slot := &a.colorSlot[b.color]
	if *slot == 0 {
		*slot = a.newSlot(b.class) + 1
	}
	return *slot - 1
}

// isLive reports whether a split bundle lives at a position.
func (a *Global) isLive(b *bundle, position uint32) bool {
	low, high := b.first, b.last
	for low < high {
		if middle := (low + high) / 2; a.flat[middle].to <= position {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low < b.last && a.flat[low].from <= position
}
