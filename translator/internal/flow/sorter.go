package flow

import (
	"math"
	"math/bits"

	"example.com/sz/translator/internal/arena"
)

// A Sorter orders items from the heaviest to the lightest, in linear time. It is a counting sort on
// the logarithm of the weight, so weights that agree within about a fifth count as equal. It is stable.
type Sorter struct {
	entries []sorterEntry
	sorted  []uint32
}

type sorterEntry struct {
	item uint32
	// bucket is zero for the heaviest.
	bucket uint8
}

const lastBucket = math.MaxUint8

// Reset forgets the items.
func (s *Sorter) Reset() { s.entries = s.entries[:0] }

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
	s.entries = append(s.entries, sorterEntry{item, uint8(lastBucket - min(max(logarithm, 0), lastBucket))})
}

// Sorted returns the items in order. The result is valid until the next call.
func (s *Sorter) Sorted() []uint32 {
	// next first counts each bucket's items, and then says where its next one goes. used has a bit for each bucket.
	var next [lastBucket + 1]uint32
	var used [(lastBucket + 1) / 64]uint64
	for _, e := range s.entries {
		next[e.bucket]++
		used[e.bucket/64] |= 1 << (e.bucket % 64)
	}
	total := uint32(0)
	for word := range used {
		for rest := used[word]; rest != 0; rest &= rest - 1 {
			bucket := uint8(64*word + bits.TrailingZeros64(rest))
			count := next[bucket]
			next[bucket] = total
			total += count
		}
	}
	sorted := arena.Resize(s.sorted, len(s.entries))
	for _, e := range s.entries {
		sorted[next[e.bucket]] = e.item
		next[e.bucket]++
	}
	s.sorted = sorted
	return sorted
}
