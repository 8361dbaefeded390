package bitcode

import (
	"encoding/binary"
	"slices"

	"example.com/sz/translator/internal/bitstream"
	"example.com/sz/translator/internal/ir"
)

// Records of a constants block.
const (
	constantSetType      = 1
	constantNull         = 2
	constantUndef        = 3
	constantInteger      = 4
	constantWideInteger  = 5
	constantFloat        = 6
	constantAggregate    = 7
	constantString       = 8
	constantCString      = 9
	constantBinary       = 10
	constantCast         = 11
	constantOldGEP       = 12
	constantSelect       = 13
	constantExtractLane  = 14
	constantInsertLane   = 15
	constantShuffle      = 16
	constantCompare      = 17
	constantShuffleTyped = 19
	constantInboundsGEP  = 20
	constantBlockAddress = 21
	constantData         = 22
	constantIndexedGEP   = 24
	constantUnary        = 25
	constantPoison       = 26
	constantDSOLocal     = 27
	constantNoCFI        = 29
	constantAsm          = 30
	constantRangedGEP    = 31
	constantGEP          = 32
)

// A constantTable holds the records of constants blocks, in the order of their value ids.
type constantTable struct {
	entries  []constantRecord
	operands []uint64
	// bytes holds strings and arrays of numbers, as they are in memory.
	bytes []byte
}

// A constantRecord is an entry of a constantTable. Strings have the code constantData too.
type constantRecord struct {
	code uint32
	typ  ir.Type
	// start and end delimit the record's contents. Read them with operandsOf or bytesOf.
	start, end uint32
}

// isWord reports whether its type is an integer of up to 64 bits, as that of most constants is.
func (c *constantRecord) isWord() bool { return c.typ.IsInt() && c.typ <= ir.I64 }

func (t *constantTable) reset() {
	t.entries = t.entries[:0]
	t.operands = t.operands[:0]
	t.bytes = t.bytes[:0]
}

// bytesOf is the memory image of a constantData.
func (t *constantTable) bytesOf(c *constantRecord) []byte { return t.bytes[c.start:c.end] }

// operandsOf is the operands of a record. A constantData has none.
func (t *constantTable) operandsOf(c *constantRecord) []uint64 {
	if c.code == constantData {
		return nil
	}
	return t.operands[c.start:c.end]
}

// integer is the low bits of the entry at an index, or zero unless that is an integer.
func (t *constantTable) integer(index uint64) uint32 { return uint32(t.wideInteger(index)) }

func (t *constantTable) wideInteger(index uint64) uint64 {
	if index >= uint64(len(t.entries)) || t.entries[index].code != constantInteger {
		return 0
	}
	return signed(optional(t.operandsOf(&t.entries[index]), 0))
}

func (t *constantTable) read(f *File, r *bitstream.Reader) {
	typ := ir.I32
	for entry := r.Next(); entry != bitstream.End; entry = r.Next() {
		if entry != bitstream.Record {
			continue
		}
		c := constantRecord{code: uint32(min(r.Code, 255)), typ: typ}
		switch r.Code {
		case constantSetType:
			need(r.Operands, 1)
			typ = f.typeAt(r.Operands[0])
			continue
		case constantCString:
			r.Operands = append(r.Operands, 0)
			fallthrough
		case constantString, constantData:
			c.code = constantData
			c.start = uint32(len(t.bytes))
			t.appendElements(r.Operands, f.elementBytes(typ, len(r.Operands)))
			c.end = uint32(len(t.bytes))
		default:
			c.start = uint32(len(t.operands))
			if len(r.Operands) == 1 {
				t.operands = append(t.operands, r.Operands[0]) // quicker than memmove
			} else {
				t.operands = append(t.operands, r.Operands...)
			}
			c.end = uint32(len(t.operands))
		}
		t.entries = append(t.entries, c)
	}
}

// elementBytes checks that t is an array or vector of count plain numbers, and returns the size of one.
func (f *File) elementBytes(t ir.Type, count int) int {
	element := t.Element()
	length := uint64(t.Lanes())
	if t.IsAggregate() {
		array := f.Module.Aggregate(t)
		element = array.Element
		length = array.Length
	}
	holdsScalars := element != t && element.IsNumeric() && !element.IsVector()
	if !holdsScalars || length != uint64(count) || !isDataWidth(element.Bits()) {
		ir.FailMalformed("a sequence of %d numbers does not fit its type", count)
	}
	return element.Bits() / 8
}

// isDataWidth reports whether a constantData can hold elements of so many bits.
func isDataWidth(width int) bool { return width >= 8 && width <= 64 && ir.IsPow2(width) }

func (t *constantTable) appendElements(elements []uint64, size int) {
	start := len(t.bytes)
	// Each store writes eight bytes, and the next one overwrites the excess.
	t.bytes = slices.Grow(t.bytes, len(elements)*size+8)
	image := t.bytes[start:cap(t.bytes)]
	for i, e := range elements {
		binary.LittleEndian.PutUint64(image[i*size:], e)
	}
	t.bytes = t.bytes[:start+len(elements)*size]
}
