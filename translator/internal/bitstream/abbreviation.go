package bitstream

import "example.com/sz/translator/internal/ir"

// encoding is how a field of an abbreviated record is stored, numbered as in the stream.
type encoding uint8

const (
	literal encoding = iota
	fixed
	vbr // variable bit rate: see Cursor.VBR
	array
	char6
	blob
)

// A field is one operand of an abbreviation. Any but an array, a blob or a char6 starts as bits&mask | literal.
type field struct {
	// literal is the value of a literal field, which takes no bits in a record.
	literal uint64
	// width is the number of bits of a fixed or char6 field, or of each chunk of a vbr field.
	width uint64
	// mask has the bits of a chunk that hold its value, and more the one that says that another follows.
	mask, more uint64
	encoding   encoding
}

// An abbreviation is the layout of a record: its code, then its operands. PNaCl also lets an array
// hold both, and lets its elements be literals.
type abbreviation struct {
	fields []field
	// isShort is set if it suits short.go. Then its fields are a literal code, scalars, and perhaps a list.
	isShort, hasList bool
	code             uint64
	scalars          []field
}

func newAbbreviation(fields []field) abbreviation {
	a := abbreviation{fields: fields, code: fields[0].literal, scalars: fields[1:]}
	if n := len(fields) - 2; n > 0 && fields[n].encoding == array {
		a.hasList = fields[n+1].encoding == vbr && fields[n+1].width == 6
		if a.hasList {
			a.scalars = fields[1:n]
		}
	}
	const listLengthBits = 6
	bits := uint64(0)
	for _, f := range a.scalars {
		if f.encoding > vbr {
			return a
		}
		bits += f.width
	}
	a.isShort = fields[0].encoding == literal && len(a.scalars) <= maxShortFields && bits+listLengthBits <= windowBits
	return a
}

// maxFields bounds the expansion of a short record, since literal fields take no bits.
const maxFields = 256

const char6Alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

// readAbbreviation reads a DEFINE_ABBREV, and appends its fields to storage.
func (c *Cursor) readAbbreviation(storage []field) []field {
	n := c.VBR(5)
	if n == 0 || n > maxFields {
		ir.FailMalformed("an abbreviation at byte %d has %d fields", c.position/8, n)
	}
	for i := range n {
		f := c.readField()
		// An array is last but for the field that encodes its elements. A blob is last, and is not the code.
		misplacedArray := f.encoding == array && i != n-2
		misplacedBlob := f.encoding == blob && (i == 0 || i != n-1)
		isElement := i > 0 && storage[len(storage)-1].encoding == array
		if misplacedArray || misplacedBlob || isElement && f.encoding == blob {
			ir.FailMalformed("an abbreviation at byte %d has a misplaced array or blob", c.position/8)
		}
		storage = append(storage, f)
	}
	return storage
}

func (c *Cursor) readField() field {
	isLiteral := c.fixed(1) == 1
	if isLiteral {
		return field{literal: c.VBR(8), encoding: literal}
	}
	switch e := encoding(c.fixed(3)); e {
	case fixed, vbr:
		width := c.VBR(5)
		if width == 0 {
			return field{encoding: literal}
		}
		if width > 32 || e == vbr && width == 1 {
			ir.FailMalformed("an abbreviation at byte %d has a field of %d bits", c.position/8, width)
		}
		if e == vbr {
			return field{width: width, mask: 1<<(width-1) - 1, more: 1 << (width - 1), encoding: vbr}
		}
		return field{width: width, mask: 1<<width - 1, encoding: fixed}
	case array, char6, blob:
		return field{width: 6, encoding: e}
	}
	ir.FailMalformed("an abbreviation at byte %d has an unknown encoding", c.position/8)
	return field{}
}

// BlockInfo holds, for each block id, the abbreviations that all such blocks start with.
type BlockInfo struct {
	byBlock [32][]abbreviation
}

// Read adds the definitions of a BLOCKINFO block.
func (info *BlockInfo) Read(body Cursor) {
	const setBlockID = 1
	r := Reader{Cursor: body}
	blockID := ^uint64(0) // the block that the next definitions are for
	for {
		switch id := r.abbreviationID(); id {
		case endBlock:
			return
		case enterSubBlock:
			r.subBlock()
		case defineAbbreviation:
			a := newAbbreviation(r.readAbbreviation(nil))
			if blockID < uint64(len(info.byBlock)) {
				info.byBlock[blockID] = append(info.byBlock[blockID], a)
			}
		default:
			r.readRecord(id)
			if r.Code == setBlockID && len(r.Operands) > 0 {
				blockID = r.Operands[0]
			}
		}
	}
}
