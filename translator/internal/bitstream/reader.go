package bitstream

import (
	"slices"

	"example.com/sz/translator/internal/ir"
)

// The abbreviation ids that every block has.
const (
	endBlock = iota
	enterSubBlock
	defineAbbreviation
	unabbreviated
	firstDefined
)

// Entry is what Next found.
type Entry uint8

// The entries.
const (
	End Entry = iota
	Record
	SubBlock
)

// A Reader walks the entries of one block at a time, and reuses its buffers.
type Reader struct {
	Cursor
	// Code is the record's code or the sub-block's id.
	Code     uint64
	Operands []uint64
	Blob     []byte
	// Body is the sub-block, which Next has skipped.
	Body Cursor

	abbreviations []abbreviation
	// fields is the storage of the abbreviations that this block defines.
	fields []field
}

// Enter starts on the body of a block.
func (r *Reader) Enter(body Cursor, id uint64, info *BlockInfo) {
	r.Cursor = body
	r.abbreviations = append(r.abbreviations[:0], info.byBlock[id]...)
	r.fields = r.fields[:0]
}

// Next reads up to the next record, sub-block or end of the block.
func (r *Reader) Next() Entry {
	for {
		switch id := r.abbreviationID(); id {
		case endBlock:
			return End
		case enterSubBlock:
			r.Code, r.Body = r.subBlock()
			return SubBlock
		case defineAbbreviation:
			start := len(r.fields)
			r.fields = r.readAbbreviation(r.fields)
			r.abbreviations = append(r.abbreviations, r.fields[start:])
		default:
			r.readRecord(id)
			return Record
		}
	}
}

// NextRecord reads the next record, skipping sub-blocks. It returns false at the end of the block.
func (r *Reader) NextRecord() bool {
	for {
		if entry := r.Next(); entry != SubBlock {
			return entry == Record
		}
	}
}

func (r *Reader) abbreviationID() uint64 {
	id := r.fixed(r.idWidth)
	if r.position > r.end {
		r.overrun()
	}
	return id
}

func (r *Reader) readRecord(id uint64) {
	r.Operands = r.Operands[:0]
	switch {
	case id == unabbreviated:
		r.readVBRs(r.readHeader(), 6)
	case id-firstDefined < uint64(len(r.abbreviations)):
		r.readAbbreviated(r.abbreviations[id-firstDefined])
	default:
		ir.FailMalformed("the record at byte %d uses an abbreviation that is not defined", r.position/8)
	}
	if r.position > r.end {
		r.overrun()
	}
}

// readHeader reads the code of an unabbreviated record, and returns its length. Calls and stores are such records,
// so it decodes from one load a code of up to two chunks and a length of one.
func (r *Reader) readHeader() int {
	const more, digit = 32, 31
	bits := window(r.data, r.position)
	code, used := bits&digit, uint64(6)
	if bits&more != 0 {
		bits >>= 6
		code |= bits & digit << 5
		used = 12
	}
	if bits&(more|more<<6) != 0 {
		r.Code = r.VBR(6)
		return r.readLength(6)
	}
	// So few operands need no check of their own against the end of the block.
	r.Code = code
	r.position += used + 6
	return int(bits >> 6 & digit)
}

func (r *Reader) readAbbreviated(a abbreviation) {
	r.Code = a[0].literalValue()
	if a[0].encoding != literal {
		if a[0].encoding == array {
			r.readWholeRecord(a[1])
			return
		}
		r.Code = r.scalar(a[0])
	}
	for i := 1; i < len(a); i++ {
		f := a[i]
		var value uint64
		switch f.encoding {
		case literal:
			value = f.literalValue()
		case fixed:
			value = r.fixed(f.width())
		case vbr:
			// Most numbers fit one chunk.
			width := f.width()
			value = window(r.data, r.position) & (1<<(width&63) - 1)
			if value>>((width-1)&63) == 0 {
				r.position += width
			} else {
				value = r.VBR(width)
			}
		case char6:
			value = r.scalar(f)
		case array:
			r.readArray(a[i+1])
			return
		case blob:
			r.readBlob()
			return
		}
		r.Operands = append(r.Operands, value)
	}
}

// scalar reads a fixed, vbr or char6 field.
func (r *Reader) scalar(f field) uint64 {
	switch f.encoding {
	case vbr:
		return r.VBR(f.width())
	case char6:
		return uint64(char6Alphabet[r.fixed(6)])
	}
	return r.fixed(f.width())
}

// extend adds n operands for the caller to fill.
func (r *Reader) extend(n int) []uint64 {
	start := len(r.Operands)
	r.Operands = slices.Grow(r.Operands, n)[:start+n]
	return r.Operands[start:]
}

func (r *Reader) readArray(element field) {
	if element.encoding == literal {
		r.readLiterals(element.literalValue())
		return
	}
	n := r.readLength(element.width())
	if element.encoding == vbr {
		r.readVBRs(n, element.width())
		return
	}
	items := r.extend(n)
	for i := range items {
		items[i] = r.scalar(element)
	}
}

// readWholeRecord reads a record that is a single array, whose first element is the code.
func (r *Reader) readWholeRecord(element field) {
	r.readArray(element)
	if len(r.Operands) == 0 {
		ir.FailMalformed("the record at byte %d has no code", r.position/8)
	}
	r.Code = r.Operands[0]
	r.Operands = slices.Delete(r.Operands, 0, 1)
}

// readLiterals reads an array of literals. They take no bits, so the block's size does not bound their number.
func (r *Reader) readLiterals(value uint64) {
	const maxLiterals = 1 << 12
	n := r.VBR(6)
	if n > maxLiterals {
		ir.FailUnsupported("an array of more than %d literals, at byte %d", maxLiterals, r.position/8)
	}
	for range n {
		r.Operands = append(r.Operands, value)
	}
}

// readVBRs reads n operands. It is the reader's hottest loop, so it decodes several chunks from each load.
func (r *Reader) readVBRs(n int, width uint64) {
	items := r.extend(n)
	width &= 63
	more := uint64(1) << ((width - 1) & 63)
	position := r.position
	var bits, available uint64
	for i := range items {
		var value uint64
		for shift := uint64(0); ; shift += width - 1 {
			if available < width {
				bits = window(r.data, position)
				available = windowBits
			}
			chunk := bits
			bits >>= width
			available -= width
			position += width
			value |= chunk & (more - 1) << shift
			if chunk&more == 0 {
				break
			}
		}
		items[i] = value
	}
	r.position = position
}

func (r *Reader) readBlob() {
	n := uint64(r.readLength(8))
	r.alignToWord()
	if n*8 > r.BitsLeft() || r.position > r.end {
		r.overrun()
	}
	r.Blob = r.data[r.position/8:][:n]
	r.position += n * 8
	r.alignToWord()
}
