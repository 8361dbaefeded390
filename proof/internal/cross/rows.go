package cross

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	maxProduct = 1600
	// guard is the number of bytes compared on each side of the output; driver.c has it too.
	guard = 32
)

// rows returns the input buffers: every combination where that is few, else a seeded sample.
func (f *Function) rows(name string) [][]byte {
	rng := Seeded(name)
	lanes, product := 1, 1
	for _, s := range f.In.Slots {
		lanes = max(lanes, s.Type.count())
		if s.fixed == nil {
			product = min(product*len(s.pool), maxProduct+1)
		}
	}
	var rows [][]byte
	if lanes == 1 && product <= maxProduct && f.Rows == 0 {
		tuple := make([]*big.Int, len(f.In.Slots))
		for n := range product {
			for i, s := range f.In.Slots {
				if s.fixed != nil {
					tuple[i] = s.fixed[0]
				} else {
					tuple[i], n = s.pool[n%len(s.pool)], n/len(s.pool)
				}
			}
			if f.valid == nil || f.valid(tuple) {
				row := f.garbage(rng)
				f.place(row, 0, tuple)
				rows = append(rows, row)
			}
		}
		return rows
	}
	count := f.Rows
	if count == 0 {
		count = max(48, 800/lanes)
	}
	for n := range count {
		if row := f.randomRow(rng, lanes, n%3 == 2); row != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// randomRow returns nil if it finds no valid operands. In a uniform row most lanes repeat
// the one before, or a reduction over many lanes would nearly always give the same result.
func (f *Function) randomRow(rng *rand.Rand, lanes int, uniform bool) []byte {
	row := f.garbage(rng)
	tuple := make([]*big.Int, len(f.In.Slots))
	for lane := range lanes {
		repeat := uniform && lane > 0 && rng.IntN(lanes) > 0
		if !f.draw(rng, tuple, lane, repeat) {
			return nil
		}
		f.place(row, lane, tuple)
	}
	return row
}

func (f *Function) draw(rng *rand.Rand, tuple []*big.Int, lane int, repeat bool) bool {
	for try := range 400 {
		for i, s := range f.In.Slots {
			if s.fixed != nil {
				tuple[i] = s.fixed[lane%len(s.fixed)]
			} else if lane < s.Type.count() && (try > 0 || !repeat) {
				tuple[i] = s.pool.pick(rng)
			}
		}
		if f.valid == nil || f.valid(tuple) {
			return true
		}
	}
	return false
}

func (f *Function) garbage(rng *rand.Rand) []byte {
	row := make([]byte, roundUp16(f.In.Size))
	for i := range row {
		row[i] = byte(rng.Uint32())
	}
	return row
}

func roundUp16(n int) int { return (n + 15) &^ 15 }

func (f *Function) place(row []byte, lane int, tuple []*big.Int) {
	for i, s := range f.In.Slots {
		if s.fixed != nil || lane >= s.Type.count() {
			continue
		}
		at := row[s.Offset+lane*s.Type.Bits/8:]
		words := tuple[i].Bits()
		for b := 0; b*8 < s.valueBits; b++ {
			var value byte
			if b/8 < len(words) {
				value = byte(uint64(words[b/8]) >> (b % 8 * 8))
			}
			keep := byte(0xff << min(8, s.valueBits-b*8))
			at[b] = at[b]&keep | value
		}
	}
}

// lanes reads a slot's value from its buffer.
func (s *Slot) lanes(buffer []byte) []*big.Int {
	if s.fixed != nil {
		return s.fixed
	}
	digits := slices.Clone(buffer[s.Offset:][:s.Type.size()])
	slices.Reverse(digits)
	whole := new(big.Int).SetBytes(digits)
	lanes := make([]*big.Int, s.Type.count())
	for i := range lanes {
		lanes[i] = wrap(new(big.Int).Rsh(whole, uint(i*s.Type.Bits)), s.Type.Bits)
	}
	return lanes
}

func (s *Slot) format(buffer []byte) string {
	var parts []string
	for _, lane := range s.lanes(buffer) {
		parts = append(parts, fmt.Sprintf("%#x", lane))
	}
	return strings.Join(parts, " ")
}

// difference describes where two outputs (with their guards) differ, or is empty if both are right.
func (f *Function) difference(row, theirs, ours []byte) string {
	var report strings.Builder
	rest := slices.Clone(ours)
	for _, s := range f.Out.Slots {
		same := func(a, b *big.Int) bool { return f.equivalent(s.Type, a, b) }
		if !slices.EqualFunc(s.lanes(theirs[guard:]), s.lanes(ours[guard:]), same) {
			fmt.Fprintf(&report, "%s (%s)\n   llc: %s\n   szc: %s\n", s.Name, s.Type, s.format(theirs[guard:]), s.format(ours[guard:]))
		}
		copy(rest[guard+s.Offset:][:s.Type.size()], theirs[guard+s.Offset:])
	}
	if !bytes.Equal(rest, theirs) {
		fmt.Fprintf(&report, "the bytes around the results, from %d before the buffer\n   llc: %x\n   szc: %x\n", guard, theirs, ours)
	}
	if report.Len() == 0 {
		return ""
	}
	return report.String() + f.operands(row)
}

func (f *Function) equivalent(t Type, a, b *big.Int) bool {
	if a.Cmp(b) == 0 {
		return true
	}
	format := floatFormats[t.Bits]
	return t.Kind == Floating && (f.slack >= anyNaN && format.isNaN(a) && format.isNaN(b) ||
		f.slack == anyNaNOrZero && format.isZero(a) && format.isZero(b))
}

// echoes says whether an output repeats the inputs that it must.
func (f *Function) echoes(row, output []byte) bool {
	for _, s := range f.Out.Slots {
		same := func(a, b *big.Int) bool { return wrap(a, s.Echo.valueBits).Cmp(wrap(b, s.Echo.valueBits)) == 0 }
		if s.Echo != nil && !slices.EqualFunc(s.lanes(output[guard:]), s.Echo.lanes(row), same) {
			return false
		}
	}
	return true
}

func (f *Function) operands(row []byte) string {
	var text strings.Builder
	for _, s := range f.In.Slots {
		fmt.Fprintf(&text, "given %s = %s", s.Name, s.format(row))
		if s.valueBits < s.Type.Bits {
			fmt.Fprintf(&text, " (cut to i%d)", s.valueBits)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
