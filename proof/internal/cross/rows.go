package cross

import (
	"math/big"
	"math/rand/v2"
)

const (
	// maxCombinations is the most combinations of scalar operands that are all tried.
	maxCombinations = 1600
	// A sample has about sampledLanes lanes in all, and at least minSampledRows rows.
	sampledLanes   = 800
	minSampledRows = 48
	// maxDraws is how often a lane's operands are drawn in search of valid ones.
	maxDraws = 400
)

// rows returns the input buffers: every combination of operands if there are few, or else a sample
// that is seeded by the case's name.
func (f *Function) rows(name string) [][]byte {
	rng := Seeded(name)
	lanes := 1
	combinations := 1
	for _, s := range f.In.Slots {
		lanes = max(lanes, s.Type.count())
		if s.fixed == nil {
			combinations = min(combinations*len(s.pool), maxCombinations+1)
		}
	}
	if lanes == 1 && combinations <= maxCombinations && f.Rows == 0 {
		return f.exhaustiveRows(rng, combinations)
	}
	return f.sampledRows(rng, lanes)
}

func (f *Function) exhaustiveRows(rng *rand.Rand, combinations int) [][]byte {
	var rows [][]byte
	for n := range combinations {
		tuple := f.combination(n)
		if f.accepts(tuple) {
			row := f.garbage(rng)
			f.place(row, 0, tuple)
			rows = append(rows, row)
		}
	}
	return rows
}

// combination returns the nth tuple of operands. It reads n in mixed radix, with a digit for each pool.
func (f *Function) combination(n int) []*big.Int {
	tuple := make([]*big.Int, len(f.In.Slots))
	for i, s := range f.In.Slots {
		if s.fixed != nil {
			tuple[i] = s.fixed[0]
			continue
		}
		tuple[i] = s.pool[n%len(s.pool)]
		n /= len(s.pool)
	}
	return tuple
}

func (f *Function) sampledRows(rng *rand.Rand, lanes int) [][]byte {
	count := f.Rows
	if count == 0 {
		count = max(minSampledRows, sampledLanes/lanes)
	}
	var rows [][]byte
	for n := range count {
		uniform := n%3 == 2
		if row := f.randomRow(rng, lanes, uniform); row != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// randomRow returns nil if it finds no valid operands. In a uniform row most lanes repeat the one
// before. Without such rows, a reduction over many lanes would nearly always give the same result.
func (f *Function) randomRow(rng *rand.Rand, lanes int, uniform bool) []byte {
	row := f.garbage(rng)
	tuple := make([]*big.Int, len(f.In.Slots))
	for lane := range lanes {
		repeat := uniform && lane > 0 && rng.IntN(lanes) > 0
		found := f.draw(rng, tuple, lane, repeat)
		if !found {
			return nil
		}
		f.place(row, lane, tuple)
	}
	return row
}

// draw fills tuple with valid operands for a lane, and reports whether it found some. With repeat, it
// first tries the operands that tuple already holds. An operand with fewer lanes keeps its last value.
func (f *Function) draw(rng *rand.Rand, tuple []*big.Int, lane int, repeat bool) bool {
	for try := range maxDraws {
		keep := repeat && try == 0
		for i, s := range f.In.Slots {
			if s.fixed != nil {
				tuple[i] = s.fixed[lane%len(s.fixed)]
			} else if lane < s.Type.count() && !keep {
				tuple[i] = s.pool.pick(rng)
			}
		}
		if f.accepts(tuple) {
			return true
		}
	}
	return false
}

// rowSize is the size of the input buffer, padded so that the driver keeps it aligned.
func (f *Function) rowSize() int { return roundUp(f.In.Size, maxAlignment) }

// garbage returns a row of random bytes, so that padding and unused high bits are not all zero.
func (f *Function) garbage(rng *rand.Rand) []byte {
	row := make([]byte, f.rowSize())
	for i := range row {
		row[i] = byte(rng.Uint32())
	}
	return row
}

// place writes one lane's operands into a row.
func (f *Function) place(row []byte, lane int, tuple []*big.Int) {
	for i, s := range f.In.Slots {
		if s.fixed != nil || lane >= s.Type.count() {
			continue
		}
		offset := s.Offset + lane*s.Type.Bits/8
		putLowBits(row[offset:], tuple[i], s.valueBits)
	}
}

// putLowBits writes a value of some bits in little-endian order, and leaves the bits above it alone.
func putLowBits(buffer []byte, x *big.Int, width int) {
	words := x.Bits()
	for i := 0; i*8 < width; i++ {
		var value byte
		if i/8 < len(words) {
			value = byte(uint64(words[i/8]) >> (i % 8 * 8))
		}
		bitsInByte := min(8, width-i*8)
		keep := byte(0xff << bitsInByte)
		buffer[i] = buffer[i]&keep | value
	}
}
