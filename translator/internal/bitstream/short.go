package bitstream

import (
	"encoding/binary"

	"example.com/sz/translator/internal/ir"
)

// This file reads the records that nearly all of a module consists of: a few numbers, and perhaps a short list.
//
// Checking each load against the end of the data would cost more than the decoding. So such a record is read from a
// view, an array that is long enough for any of them, whose indices the compiler can prove to be in range. One check
// at the end of the record then tells whether it was within its block.

const (
	// maxShortFields and maxShortList bound the operands of a short record.
	maxShortFields, maxShortList = 8, 31
	// shortRoom is the capacity that Reader.Operands keeps for them.
	shortRoom = 64
	// viewBytes holds so many operands of 64 bits, in the widest encoding. It is a power of two.
	viewBytes = 512
)

// A view is the data from some byte on, with room for a load at its last byte.
type view [viewBytes + 8]byte

// load returns at least windowBits bits from an offset in bits.
func (v *view) load(at uint64) uint64 {
	i := at >> 3 & (viewBytes - 1)
	return binary.LittleEndian.Uint64(v[i:i+8]) >> (at & 7)
}

// view returns one from the byte that the position is in.
func (r *Reader) view() *view {
	const size = uint64(len(view{}))
	if at := r.position >> 3; at+size <= uint64(len(r.data)) {
		return (*view)(r.data[at : at+size : at+size])
	}
	return r.paddedView()
}

// paddedView copies the last bytes of the data, so that what follows them reads as zero.
func (r *Reader) paddedView() *view {
	r.padded = view{}
	copy(r.padded[:], r.data[min(r.position>>3, uint64(len(r.data))):])
	return &r.padded
}

// Next reads up to the next record, sub-block or end of the block.
func (r *Reader) Next() Entry {
	const more, digit = 32, 31
	v := r.view()
	bits := v.load(r.position & 7)
	id := bits & (1<<(r.idWidth&63) - 1)
	bits >>= r.idWidth & 63
	at := r.position&7 + r.idWidth
	operands := (*[shortRoom]uint64)(r.Operands[:shortRoom])
	var code, count uint64
	hasList := true
	switch index := id - firstDefined; {
	case id == unabbreviated:
		// The code has one chunk or two.
		hasSecond := -(bits >> 5 & 1)
		if ^bits&(more|more<<6) == 0 {
			return r.nextOfAnyLength()
		}
		code = bits&digit | bits>>1&(digit<<5)&hasSecond
		at += 6 + 6&hasSecond
	case index < uint64(len(r.abbreviations)) && r.abbreviations[index].isShort:
		a := &r.abbreviations[index]
		code = a.code
		hasList = a.hasList
		bits = v.load(at)
		scalars := a.scalars
		for i := range scalars {
			f := &scalars[i]
			operands[i&(maxShortFields-1)] = bits&f.mask | f.literal
			at += f.width
			if bits&f.more != 0 {
				at = v.finishVBR(at, f.width, &operands[i&(maxShortFields-1)])
				bits = v.load(at)
			} else {
				bits >>= f.width & 63
			}
		}
		count = uint64(len(scalars))
	default:
		return r.nextOfAnyLength()
	}
	r.Code = code
	if hasList {
		bits = v.load(at)
		length := bits & (more | digit)
		if length > maxShortList {
			return r.nextOfAnyLength()
		}
		r.Operands = r.Operands[:count+length]
		at = v.readList(at+6, operands[count&(2*maxShortFields-1):][:length])
	} else {
		r.Operands = r.Operands[:count]
	}
	r.position = r.position&^7 + at
	if r.position > r.end {
		r.overrun()
	}
	return Record
}

// readList fills out with up to maxShortList numbers in chunks of six bits, and returns the offset after them.
func (v *view) readList(at uint64, out []uint64) uint64 {
	const more, digit = 32, 31
	// Past its nine whole chunks, chunks has ones. So running out of them looks like a longer number, which loads again.
	const ones = -1 << 54
	chunks := int64(v.load(at)) | ones
	for i := range out {
		if chunks&more == 0 {
			out[i] = uint64(chunks) & digit
			chunks >>= 6
			at += 6
			continue
		}
		if chunks&(more<<6) == 0 {
			out[i] = uint64(chunks&digit | chunks>>1&(digit<<5))
			chunks >>= 12
			at += 12
			continue
		}
		chunks = int64(v.load(at)) | ones
		value := uint64(chunks) & digit
		for shift := uint64(5); chunks&more != 0; shift += 5 {
			if shift >= 64 {
				panic(errLongNumber)
			}
			at += 6
			chunks = int64(v.load(at)) | ones
			value |= uint64(chunks) & digit << shift
		}
		out[i] = value
		chunks >>= 6
		at += 6
	}
	return at
}

// finishVBR adds to a value the chunks after its first, and returns the offset after them.
func (v *view) finishVBR(at, width uint64, value *uint64) uint64 {
	more := uint64(1) << ((width - 1) & 63)
	for shift := width - 1; shift < 64; shift += width - 1 {
		chunk := v.load(at)
		*value |= chunk & (more - 1) << shift
		at += width
		if chunk&more == 0 {
			return at
		}
	}
	panic(errLongNumber)
}

var errLongNumber = &ir.Error{Kind: ir.Malformed, Message: "a number is longer than 64 bits; the file is damaged"}
