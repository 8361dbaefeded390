// A slot for each split bundle would make frames large. So bundles share one if one's live range ends
// before the other's starts. Holes are ignored, which makes this the coloring of an interval graph: one
// sweep over the sorted starts and ends. A color gets its slot only when the rewrite first needs it.

package regalloc

import (
	"slices"

	"example.com/sz/translator/internal/mir"
)

type slotColoring struct {
	// flat has the segments of the split bundles, each bundle's in a row, for binary search.
	flat []segment

	slotOfColor []lazySlot
	freeColors  [mir.NumClasses][]uint32
	endpoints   []endpoint
}

// An endpoint is the start or the end of a bundle's live range. Endpoints sort by position, and at one
// position the ends come first.
type endpoint uint64

const (
	startBit      = 1 << 32
	positionShift = 33
)

func endOf(v mir.Reg, position uint32) endpoint {
	return endpoint(position)<<positionShift | endpoint(v)
}

func startOf(v mir.Reg, position uint32) endpoint { return endOf(v, position) | startBit }

func (e endpoint) bundle() mir.Reg { return mir.Reg(e) }

func (e endpoint) isStart() bool { return e&startBit != 0 }

// flatBounds is where the segments of a split bundle are in slotColoring.flat.
func (b *bundle) flatBounds() (start, end uint32) { return b.first, b.last }

// setFlatBounds sets flatBounds, in place of the bundle's list of segments.
func (b *bundle) setFlatBounds(start, end uint32) { b.first, b.last = start, end }

func (a *Global) colorSlots() {
	a.flattenSplitRanges()
	slices.Sort(a.endpoints)
	a.slotOfColor = a.slotOfColor[:0]
	for class := range a.freeColors {
		a.freeColors[class] = a.freeColors[class][:0]
	}
	for _, e := range a.endpoints {
		b := &a.bundles[e.bundle()]
		free := a.freeColors[b.class]
		switch {
		case !e.isStart():
			a.freeColors[b.class] = append(free, b.color)
		case len(free) > 0 && !a.f.ReturnsTwice:
			b.color = free[len(free)-1]
			a.freeColors[b.class] = free[:len(free)-1]
		default:
			b.color = uint32(len(a.slotOfColor))
			a.slotOfColor = append(a.slotOfColor, 0)
		}
	}
}

// flattenSplitRanges fills a.flat, and lists the endpoints of the bundles that need a slot.
func (a *Global) flattenSplitRanges() {
	a.flat = a.flat[:0]
	a.endpoints = a.endpoints[:0]
	for _, v := range a.splitBundles {
		b := &a.bundles[v]
		start := uint32(len(a.flat))
		for s := b.first; s != 0; s = a.segments[s].next {
			a.flat = append(a.flat, a.segments[s])
		}
		end := uint32(len(a.flat))
		b.setFlatBounds(start, end)
		if b.constant == 0 {
			a.endpoints = append(a.endpoints, startOf(v, a.flat[start].from), endOf(v, a.flat[end-1].to))
		}
	}
}

func (a *Global) slotOf(b *bundle) mir.SlotID {
	slot := &a.slotOfColor[b.color]
	if *slot == 0 {
		*slot = a.newSlot(b.class)
	}
	return slot.id()
}

// isLive reports whether a split bundle is live at a position.
func (a *Global) isLive(b *bundle, position uint32) bool {
	low, end := b.flatBounds()
	for high := end; low < high; {
		if middle := (low + high) / 2; a.flat[middle].to <= position {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low < end && a.flat[low].from <= position
}
