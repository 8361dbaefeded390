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
	padded view
	// peekedEnd is the position at which the latest Bits end.
	peekedEnd uint64
}

// Enter starts on the body of a block.
func (r *Reader) Enter(body Cursor, id uint64, info *BlockInfo) {
	r.Cursor = body
	r.abbreviations = append(r.abbreviations[:0], info.byBlock[id]...)
	r.fields = r.fields[:0]
	r.Operands = slices.Grow(r.Operands[:0], shortRoom)
}

// nextOfAnyLength is Next for what is not a short record.
func (r *Reader) nextOfAnyLength() Entry {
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
			r.abbreviations = append(r.abbreviations, newAbbreviation(r.fields[start:]))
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
		r.Code = r.VBR(6)
		r.readList(r.readLength(6))
	case id-firstDefined < uint64(len(r.abbreviations)):
		r.readAbbreviated(r.abbreviations[id-firstDefined].fields)
	default:
		ir.FailMalformed("the record at byte %d uses an abbreviation that is not defined", r.position/8)
	}
	if r.position > r.end {
		r.overrun()
	}
}

func (r *Reader) readAbbreviated(a []field) {
	r.Code = a[0].literal
	if a[0].encoding != literal {
		if a[0].encoding == array {
			r.readWholeRecord(&a[1])
			return
		}
		r.Code = r.scalar(&a[0])
	}
	for i := 1; i < len(a); i++ {
		switch f := &a[i]; f.encoding {
		case array:
			r.readArray(&a[i+1])
			return
		case blob:
			r.readBlob()
			return
		default:
			r.Operands = append(r.Operands, r.scalar(f))
		}
	}
}

// scalar reads a field that is not an array or a blob.
func (r *Reader) scalar(f *field) uint64 {
	bits := window(r.data, r.position)
	if bits&f.more != 0 {
		return r.VBR(f.width)
	}
	r.position += f.width
	if f.encoding == char6 {
		return uint64(char6Alphabet[bits&63])
	}
	return bits&f.mask | f.literal
}

// extend adds n operands for the caller to fill.
func (r *Reader) extend(n int) []uint64 {
	start := len(r.Operands)
	r.Operands = slices.Grow(r.Operands, n)[:start+n]
	return r.Operands[start:]
}

func (r *Reader) readArray(element *field) {
	if element.encoding == literal {
		r.readLiterals(element.literal)
		return
	}
	n := r.readLength(element.width)
	if element.encoding == vbr && element.width == 6 {
		r.readList(n)
		return
	}
	items := r.extend(n)
	if element.encoding == fixed {
		r.readFixed(items, element)
		return
	}
	for i := range items {
		items[i] = r.scalar(element)
	}
}

// readFixed reads the elements of an array, such as the characters of a string.
func (r *Reader) readFixed(items []uint64, element *field) {
	data, position := r.data, r.position
	for i := range items {
		items[i] = window(data, position) & element.mask
		position += element.width
	}
	r.position = position
}

// readWholeRecord reads a record that is a single array, whose first element is the code.
func (r *Reader) readWholeRecord(element *field) {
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

// readList reads n operands in chunks of six bits.
func (r *Reader) readList(n int) {
	for items := range slices.Chunk(r.extend(n), maxShortList) {
		r.readShortList(r.view(), r.position&7, items)
	}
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
