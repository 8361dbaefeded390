package bitstream

import (
	"encoding/binary"
	"slices"
)

// Next dispatches on how a record is stored, loops over its operands and stores them. Then its caller dispatches again,
// on the code. For the commonest records that is more work than what follows. So a caller may list their shapes, and
// have Match tell with one look-up which of those comes next. It then reads the operands from a word in a register:
//
//	if shape, layout, bits := shortcuts.Match(r.Peek()); shape == load {
//		address, bits := bits.Item()
//		typeID, align, bits := bits.Pair(layout)
//		if r.Consume(bits) { ... }
//	}
//
// Until Consume succeeds the reader has not moved, so Next can read the same record.

// A Shape is a kind of record. Its operands are some that are stored as the items of a list are, then some others,
// and then perhaps a list.
type Shape struct {
	Code          uint64
	Items, Others int
	HasList       bool
	// The others past the first two must be zero, unless IgnoresRest is set.
	IgnoresRest bool
}

// A Layout is one way in which a stream stores the records of a shape.
type Layout struct {
	// IsAbbreviated is false if the other operands are stored as items too.
	IsAbbreviated bool
	// The record starts with head: its abbreviation id, and without an abbreviation its code and any fixed length.
	headBits       uint8
	head, headMask uint32
	// These describe the other operands, if each has one chunk. Then they have none of zeroBits.
	firstBits, otherBits            uint8
	firstMask, secondMask, zeroBits uint64
	_                               [24]byte // a power of two is quicker to index
}

// Shortcuts finds the layouts of a block's records by their first bits.
type Shortcuts struct {
	// layouts has two for each shape: without an abbreviation, and with one. byKey has indices in it.
	layouts [maxLayouts]Layout
	byKey   [1 << keyBits]uint8
	idWidth uint64
}

const (
	maxPeekedIDWidth, maxLayouts = 5, 32
	// A key has room for an id, a code of one chunk, and enough of the length to tell the shapes of one code apart.
	keyBits = maxPeekedIDWidth + 6 + 2
)

// item is how a list stores its length and its items.
var item = field{width: 6, mask: 31, more: 32, encoding: vbr}

// NewShortcuts makes those of the blocks with an id that are like body. The first shape stands for all other records.
func (info *BlockInfo) NewShortcuts(body Cursor, blockID uint64, shapes []Shape) *Shortcuts {
	s := &Shortcuts{idWidth: body.idWidth}
	defined := info.byBlock[blockID]
	for index := 1; index < len(shapes) && s.idWidth <= maxPeekedIDWidth; index++ {
		shape := shapes[index]
		if !shape.HasList || shape.Items+shape.Others == 0 {
			s.add(2*index, unabbreviatedLayout(shape, s.idWidth))
		}
		at := slices.IndexFunc(defined, func(a abbreviation) bool { return a.stores(shape) })
		if id := uint32(firstDefined + at); at >= 0 && id>>s.idWidth == 0 {
			l := Layout{IsAbbreviated: true, head: id, headBits: uint8(s.idWidth)}
			for i, f := range defined[at].scalars[shape.Items:] {
				l.addOther(i, f, shape)
			}
			s.add(2*index+1, l)
		}
	}
	return s
}

// stores reports whether an abbreviation is for a shape, and has no operand that takes no bits.
func (a *abbreviation) stores(shape Shape) bool {
	for i, f := range a.scalars {
		if f.encoding == literal || i < shape.Items && f != item {
			return false
		}
	}
	return a.isShort && a.code == shape.Code && len(a.scalars) == shape.Items+shape.Others && a.hasList == shape.HasList
}

func unabbreviatedLayout(shape Shape, idWidth uint64) Layout {
	l := Layout{head: unabbreviated, headBits: uint8(idWidth)}
	l.extendHead(shape.Code)
	if !shape.HasList {
		l.extendHead(uint64(shape.Items + shape.Others))
	}
	for i := range shape.Others {
		l.addOther(i, item, shape)
	}
	return l
}

func (l *Layout) extendHead(n uint64) {
	for ; n > item.mask; n >>= item.width - 1 {
		l.head |= uint32(n&item.mask|item.more) << l.headBits
		l.headBits += uint8(item.width)
	}
	l.head |= uint32(n) << l.headBits
	l.headBits += uint8(item.width)
}

// addOther adds the field of the other operand at an index.
func (l *Layout) addOther(index int, f field, shape Shape) {
	switch {
	case index == 0:
		l.firstMask, l.firstBits = f.mask, uint8(f.width)
	case index == 1:
		l.secondMask = f.mask
	case !shape.IgnoresRest:
		l.zeroBits |= f.mask << l.otherBits
	}
	l.zeroBits |= f.more << l.otherBits
	l.otherBits += uint8(f.width)
}

// add gives a layout all the keys that start as it does. If another had one, that one's records are not found.
func (s *Shortcuts) add(index int, l Layout) {
	l.headMask = 1<<l.headBits - 1
	s.layouts[index] = l
	for key := l.head % (1 << keyBits); key < 1<<keyBits; key += l.headMask + 1 {
		s.byKey[key] = uint8(index)
	}
}

// Suit reports whether these are the shortcuts for a block.
func (s *Shortcuts) Suit(body Cursor) bool { return s != nil && s.idWidth == body.idWidth }

// Bits is the next few operands of a record. Reading more than it has gives wrong values, which Holds tells.
type Bits struct {
	word uint64
	// left counts the bits of the word that are right. They end at Reader.peekedEnd.
	left int64
}

// Holds reports whether all that was read before b was there.
func (b Bits) Holds() bool { return b.left >= 0 }

// Invalid is bits that do not hold.
func (Bits) Invalid() Bits { return Bits{left: -1} }

// Peek returns the start of the next record.
func (r *Reader) Peek() Bits { return r.bitsAt(r.position) }

// Match identifies what Peek has found: the index of its shape or zero, its layout, and the start of its operands.
func (s *Shortcuts) Match(b Bits) (shape uint8, l *Layout, operands Bits) {
	index := s.byKey[b.word%(1<<keyBits)] % maxLayouts
	l = &s.layouts[index]
	if uint32(b.word)&l.headMask != l.head {
		return 0, nil, b
	}
	return index / 2, l, Bits{b.word >> (l.headBits & 63), b.left - int64(l.headBits)}
}

// bitsAt has none near the end of the block.
func (r *Reader) bitsAt(position uint64) Bits {
	if position+64 > r.end {
		return Bits{left: -1}
	}
	r.peekedEnd = position + windowBits
	at := position >> 3
	return Bits{binary.LittleEndian.Uint64(r.data[at:at+8:at+8]) >> (position & 7), windowBits}
}

// Refill loads more operands of a long record.
func (r *Reader) Refill(b Bits) Bits {
	if b.left < 0 {
		return b
	}
	return r.bitsAt(r.peekedEnd - uint64(b.left))
}

// Consume moves past a record whose operands have been read. It fails unless they were all there.
func (r *Reader) Consume(rest Bits) bool {
	if rest.left < 0 {
		return false
	}
	r.position = r.peekedEnd - uint64(rest.left)
	return true
}

// Item reads an operand that is stored as the items of a list are, or a list's length. It returns the bits after it.
func (b Bits) Item() (value uint64, rest Bits) {
	const width, more, digit = 6, 32, 31
	value = b.word & digit
	for shift := uint64(width - 1); b.word&more != 0; shift += width - 1 {
		b.word >>= width
		b.left -= width
		value |= b.word & digit << (shift & 63)
	}
	return value, Bits{b.word >> width, b.left - width}
}

// Pair reads the other operands, and returns the first two. One that is absent is zero.
func (b Bits) Pair(l *Layout) (first, second uint64, rest Bits) {
	rest = Bits{b.word >> (l.otherBits & 63), b.left - int64(l.otherBits)}
	if b.word&l.zeroBits != 0 {
		rest.left = -1
	}
	return b.word & l.firstMask, b.word >> (l.firstBits & 63) & l.secondMask, rest
}
