package bitstream

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/sz/translator/internal/ir"
)

// A writer packs fields, one bit at a time.
type writer struct {
	data []byte
	bits uint64
}

func (w *writer) fixed(value, width uint64) {
	for i := range width {
		if w.bits%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.bits/8] |= byte(value >> i & 1 << (w.bits % 8))
		w.bits++
	}
}

func (w *writer) vbr(value, width uint64) {
	more := uint64(1) << (width - 1)
	for ; value >= more; value >>= width - 1 {
		w.fixed(value|more, width)
	}
	w.fixed(value, width)
}

const testIDWidth = 4

// randomNumber is as likely to be short as long.
func randomNumber(random *rand.Rand) uint64 { return random.Uint64() >> random.IntN(65) }

// list writes a length and so many numbers, on either side of the limit of a short record.
func (w *writer) list(random *rand.Rand) (numbers []uint64) {
	length := random.IntN(2 * maxShortList)
	w.vbr(uint64(length), 6)
	for range length {
		numbers = append(numbers, randomNumber(random))
		w.vbr(numbers[len(numbers)-1], 6)
	}
	return numbers
}

// abbreviated defines a random abbreviation, which gets an id, and writes a record with it. It returns the code and
// the operands.
func (w *writer) abbreviated(random *rand.Rand, id uint64) (record []uint64) {
	fields := make([]field, 1+random.IntN(maxShortFields+3))
	hasList := uint64(random.IntN(2))
	w.fixed(defineAbbreviation, testIDWidth)
	w.vbr(uint64(len(fields))+2*hasList, 5)
	for i := range fields {
		f := &fields[i]
		f.encoding = encoding(random.IntN(3))
		f.width = 2 + random.Uint64N(31)>>random.IntN(4)
		record = append(record, randomNumber(random))
		if f.encoding == literal {
			w.fixed(1, 1)
			w.vbr(record[i], 8)
		} else {
			w.fixed(uint64(f.encoding)<<1, 4)
			w.vbr(f.width, 5)
		}
	}
	if hasList == 1 {
		w.fixed(uint64(array)<<1, 4)
		w.fixed(uint64(vbr)<<1, 4)
		w.vbr(6, 5)
	}
	w.fixed(id, testIDWidth)
	for i, f := range fields {
		switch f.encoding {
		case vbr:
			w.vbr(record[i], f.width)
		case fixed:
			record[i] &= 1<<f.width - 1
			w.fixed(record[i], f.width)
		}
	}
	if hasList == 1 {
		record = append(record, w.list(random)...)
	}
	return record
}

// readAll returns the records of a block, each with its code first.
func readAll(data []byte) (records [][]uint64, failure *ir.Error) {
	body := NewCursor(data, 0)
	body.idWidth = testIDWidth
	var r Reader
	r.Enter(body, 0, &BlockInfo{})
	failure = ir.Catch(func() {
		for r.NextRecord() {
			records = append(records, append([]uint64{r.Code}, r.Operands...))
		}
	})
	return records, failure
}

func TestRecordsAreReadAsWritten(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var w writer
		var written [][]uint64
		for id := uint64(firstDefined); id < 1<<testIDWidth; id++ {
			written = append(written, w.abbreviated(random, id))
			code := randomNumber(random) >> 50
			w.fixed(unabbreviated, testIDWidth)
			w.vbr(code, 6)
			written = append(written, append([]uint64{code}, w.list(random)...))
		}
		w.fixed(endBlock, testIDWidth)

		read, failure := readAll(w.data)
		if failure != nil || !slices.EqualFunc(read, written, slices.Equal) {
			t.Fatalf("seed %d: read %v with the failure %v, but wrote %v", seed, read, failure, written)
		}
		read, failure = readAll(w.data[:random.IntN(len(w.data)-1)])
		isRefused := failure != nil && failure.Kind == ir.Malformed
		if !isRefused || !slices.EqualFunc(read, written[:len(read)], slices.Equal) {
			t.Fatalf("seed %d: read %v from a cut stream, with the failure %v", seed, read, failure)
		}
	}
}
