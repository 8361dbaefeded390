package bitstream

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// peekedCode takes two chunks without an abbreviation.
const peekedCode = 44

// peekedRecords writes records of an item and three others, with an abbreviation and without, among some of another
// code and another length.
func peekedRecords(random *rand.Rand, others []field) []byte {
	var w writer
	for range 100 {
		small := func() uint64 { return random.Uint64N(64) >> random.IntN(7) }
		operands := []uint64{randomNumber(random), small(), small(), random.Uint64N(8) / 7}
		if random.IntN(2) == 0 {
			w.fixed(unabbreviated, testIDWidth)
			w.vbr(peekedCode+random.Uint64N(8)/7<<8, 6) // the other code has the same key
			operands = operands[:4-random.IntN(8)/7]
			w.vbr(uint64(len(operands)), 6)
			for _, n := range operands {
				w.vbr(n, 6)
			}
			continue
		}
		w.fixed(firstDefined, testIDWidth)
		w.vbr(operands[0], 6)
		w.fixed(operands[1], others[0].width)
		w.vbr(operands[2], others[1].width)
		w.fixed(operands[3], others[2].width)
	}
	w.fixed(endBlock, testIDWidth)
	return w.data
}

func TestPeekedRecordsAreAsNextReadsThem(t *testing.T) {
	consumed := 0
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		width := 1 + random.Uint64N(32)
		others := []field{
			{width: width, mask: 1<<width - 1, encoding: fixed},
			{width: 4, mask: 7, more: 8, encoding: vbr},
			{width: 1, mask: 1, encoding: fixed},
		}
		var info BlockInfo
		info.byBlock[0] = []abbreviation{newAbbreviation(append([]field{{literal: peekedCode}, item}, others...))}
		body := NewCursor(peekedRecords(random, others), 0)
		body.idWidth = testIDWidth
		shortcuts := info.NewShortcuts(body, 0, []Shape{1: {Code: peekedCode, Items: 1, Others: 3}})
		var r Reader
		r.Enter(body, 0, &info)
		for {
			peeker := r
			if !r.NextRecord() {
				break
			}
			shape, layout, bits := shortcuts.Match(peeker.Peek())
			if shape == 0 {
				continue
			}
			address, bits := bits.Item()
			first, second, bits := peeker.Refill(bits).Pair(layout)
			if !peeker.Consume(bits) {
				continue
			}
			consumed++
			got := []uint64{address, first, second, 0}
			if r.Code != peekedCode || !slices.Equal(got, r.Operands) || peeker.position != r.position {
				t.Fatalf("seed %d: peeked %v up to bit %d, but read %d %v up to %d",
					seed, got, peeker.position, r.Code, r.Operands, r.position)
			}
		}
	}
	if consumed < 2000 {
		t.Errorf("only %d of 10000 records were consumed", consumed)
	}
}
