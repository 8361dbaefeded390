package flow

import (
	"math"

	"example.com/sz/translator/internal/arena"
)

// A Sorter orders items from the heaviest to the lightest, in linear time. Weights that agree
// within about a fifth count as equal, and equal items keep their order.
type Sorter struct {
	items, sorted []uint32
	classes       []uint8
}

// Reset forgets the items.
func (s *Sorter) Reset() { s.items, s.classes = s.items[:0], s.classes[:0] }

// Add takes an item with a weight, which is told from others between 2⁻³² and 2³².
func (s *Sorter) Add(item uint32, weight float32) {
	const classesPerDoubling, exponentOfOne, fractionBits = 4, 127, 23
	class := int(math.Float32bits(weight)>>(fractionBits-2)) - (exponentOfOne-32)*classesPerDoubling
	s.items, s.classes = append(s.items, item), append(s.classes, uint8(math.MaxUint8-min(max(class, 0), math.MaxUint8)))
}

// Sorted is valid until the next call.
func (s *Sorter) Sorted() []uint32 {
	var starts [math.MaxUint8 + 1]uint32
	first, last := uint8(math.MaxUint8), uint8(0)
	for _, class := range s.classes {
		starts[class]++
		first, last = min(first, class), max(last, class)
	}
	total := uint32(0)
	for class := int(first); class <= int(last); class++ {
		starts[class], total = total, total+starts[class]
	}
	s.sorted = arena.Remake(s.sorted, len(s.items))
	for i, class := range s.classes {
		s.sorted[starts[class]] = s.items[i]
		starts[class]++
	}
	return s.sorted
}
