package flow

import (
	"math"

	"example.com/sz/translator/internal/arena"
)

// A Sorter orders items from the heaviest to the lightest, in linear time. It is a counting sort on
// the logarithm of the weight, so weights that agree within about a fifth count as equal. It is stable.
type Sorter struct {
	items, sorted []uint32
	// buckets has that of each item. The heaviest is zero.
	buckets []uint8
}

const lastBucket = math.MaxUint8

// Reset forgets the items.
func (s *Sorter) Reset() {
	s.items = s.items[:0]
	s.buckets = s.buckets[:0]
}

// Add takes an item. Weights below 2⁻³² count as equal, and so do those above 2³².
func (s *Sorter) Add(item uint32, weight float32) {
	// A float's exponent and the top two bits of its fraction make a logarithm with four steps to a doubling.
	const (
		fractionBits = 23
		exponentBias = 127
		stepBits     = 2
		lightest     = (exponentBias - 32) << stepBits
	)
	logarithm := int(math.Float32bits(weight)>>(fractionBits-stepBits)) - lightest
	s.items = append(s.items, item)
	s.buckets = append(s.buckets, uint8(lastBucket-min(max(logarithm, 0), lastBucket)))
}

// Sorted returns the items in order. The result is valid until the next call.
func (s *Sorter) Sorted() []uint32 {
	// next first counts each bucket's items, and then says where its next one goes.
	var next [lastBucket + 1]uint32
	first, last := uint8(lastBucket), uint8(0)
	for _, bucket := range s.buckets {
		next[bucket]++
		first, last = min(first, bucket), max(last, bucket)
	}
	total := uint32(0)
	for bucket := int(first); bucket <= int(last); bucket++ {
		count := next[bucket]
		next[bucket] = total
		total += count
	}
	s.sorted = arena.Remake(s.sorted, len(s.items))
	for i, bucket := range s.buckets {
		s.sorted[next[bucket]] = s.items[i]
		next[bucket]++
	}
	return s.sorted
}
