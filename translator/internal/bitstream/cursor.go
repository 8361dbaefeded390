// Package bitstream reads LLVM's container format: nested blocks of records, packed in bits.
// It knows nothing of what the records mean.
package bitstream

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// A Cursor is a position in a stream, within one block. Copy one to come back to it later.
type Cursor struct {
	data []byte
	// position and end count bits.
	position, end uint64
	// idWidth is the number of bits of an abbreviation id in this block.
	idWidth uint64
}

// NewCursor starts at the outermost level, at a byte offset.
func NewCursor(data []byte, offset int) Cursor {
	end := uint64(len(data)) * 8
	if len(data) < 8 {
		// window loads eight bytes at once.
		data = append(data[:len(data):len(data)], make([]byte, 8)...)
	}
	return Cursor{data: data, position: uint64(offset) * 8, end: end, idWidth: 2}
}

// BitsLeft is the length of the rest of the block, which bounds any count within it.
func (c *Cursor) BitsLeft() uint64 { return c.end - min(c.position, c.end) }

// windowBits is how many bits an unaligned load of eight bytes is sure to yield.
const windowBits = 57

// window loads at least windowBits bits from a position. Bits past the end of the data read as zero,
// so callers need only one bounds check for a whole record.
func window(data []byte, position uint64) uint64 {
	at := min(position>>3, uint64(len(data)-8))
	return binary.LittleEndian.Uint64(data[at:]) >> (position - at<<3)
}

// fixed reads a field of up to 32 bits.
func (c *Cursor) fixed(width uint64) uint64 {
	value := window(c.data, c.position) & (1<<(width&63) - 1)
	c.position += width
	return value
}

// VBR reads a variable-bit-rate number: chunks of a width, lowest first, whose top bit says that another follows.
func (c *Cursor) VBR(width uint64) uint64 {
	more := uint64(1) << ((width - 1) & 63)
	var value uint64
	for shift := uint64(0); shift < 64; shift += width - 1 {
		chunk := c.fixed(width)
		value |= chunk & (more - 1) << shift
		if chunk&more == 0 {
			return value
		}
	}
	ir.FailMalformed("a number at byte %d is longer than 64 bits", c.position/8)
	return 0
}

func (c *Cursor) alignToWord() { c.position = (c.position + 31) &^ 31 }

// readLength reads the length of an array or blob, and checks that so many items of itemBits fit in the block.
func (c *Cursor) readLength(itemBits uint64) int {
	n := c.VBR(6)
	if left := c.BitsLeft(); n > left || n*itemBits > left {
		c.overrun()
	}
	return int(n)
}

func (c *Cursor) overrun() {
	const format = "the record at byte %d runs past the end of its block; the file is cut or damaged"
	ir.FailMalformed(format, min(c.position, c.end)/8)
}

// subBlock reads a block's header, skips its body, and returns a cursor for that body.
func (c *Cursor) subBlock() (id uint64, body Cursor) {
	id = c.VBR(8)
	idWidth := c.VBR(4)
	c.alignToWord()
	length := c.fixed(32) * 32
	if c.position > c.end || length > c.BitsLeft() {
		const format = "the block at byte %d is longer than what holds it; the file is truncated or damaged"
		ir.FailMalformed(format, min(c.position, c.end)/8)
	}
	if idWidth < 2 || idWidth > 32 {
		ir.FailMalformed("the block at byte %d has abbreviation ids of %d bits", c.position/8, idWidth)
	}
	body = Cursor{data: c.data, position: c.position, end: c.position + length, idWidth: idWidth}
	c.position += length
	return id, body
}
