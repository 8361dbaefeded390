package bitstream

import "example.com/sz/translator/internal/ir"

// encoding is how a field of an abbreviated record is stored, numbered as in the stream.
type encoding uint8

const (
	literal encoding = iota
	fixed
	variable
	array
	char6
	blob
)

// A field is a literal's value, or an encoding with its width.
type field struct {
	value    uint64
	encoding encoding
}

// An abbreviation is the layout of a record: its code, then its operands. PNaCl also lets an array
// hold both, and lets its elements be literals.
type abbreviation []field

// maxFields keeps a short record from unpacking into any number of literals.
const maxFields = 256

const char6Alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

// readAbbreviation appends the fields of a definition to storage.
func (c *Cursor) readAbbreviation(storage []field) []field {
	n := c.Variable(5)
	if n == 0 || n > maxFields {
		ir.FailMalformed("an abbreviation at byte %d has %d fields", c.position/8, n)
	}
	for i := range n {
		f := c.readField()
		misplaced := f.encoding == array && i != n-2 || f.encoding == blob && (i == 0 || i != n-1)
		isElement := i > 0 && storage[len(storage)-1].encoding == array
		if misplaced || isElement && f.encoding == blob {
			ir.FailMalformed("an abbreviation at byte %d has a misplaced array or blob", c.position/8)
		}
		storage = append(storage, f)
	}
	return storage
}

func (c *Cursor) readField() field {
	if c.fixed(1) == 1 {
		return field{c.Variable(8), literal}
	}
	switch e := encoding(c.fixed(3)); e {
	case fixed, variable:
		width := c.Variable(5)
		if width == 0 {
			return field{0, literal}
		}
		if width > 32 || e == variable && width == 1 {
			ir.FailMalformed("an abbreviation at byte %d has a field of %d bits", c.position/8, width)
		}
		return field{width, e}
	case array, char6, blob:
		return field{6, e}
	}
	ir.FailMalformed("an abbreviation at byte %d has an unknown encoding", c.position/8)
	return field{}
}

// Info holds the abbreviations that every block with an id starts with.
type Info struct {
	byBlock [32][]abbreviation
}

// Read adds the definitions of a BLOCKINFO block.
func (info *Info) Read(body Cursor) {
	const setBlockID = 1
	r := Reader{Cursor: body}
	described := ^uint64(0)
	for {
		switch id := r.abbreviationID(); id {
		case endBlock:
			return
		case enterSubBlock:
			r.subBlock()
		case defineAbbreviation:
			if a := r.readAbbreviation(nil); described < uint64(len(info.byBlock)) {
				info.byBlock[described] = append(info.byBlock[described], a)
			}
		default:
			r.readRecord(id)
			if r.Code == setBlockID && len(r.Operands) > 0 {
				described = r.Operands[0]
			}
		}
	}
}
