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

// Next reads up to the next record, sub-block or end of the block. Its calls all come last, so that its variables stay
// in registers.
func (r *Reader) Next() Entry {
	const more, digit, size = 32, 31, uint64(len(view{}))
	first := r.position >> 3
	if first+size > uint64(len(r.data)) {
		return r.nextOfAnyLength()
	}
	v := (*view)(r.data[first : first+size : first+size])
	at := r.position & 7
	bits := v.load(at)
	id := bits & (1<<(r.idWidth&63) - 1)
	bits >>= r.idWidth & 63
	at += r.idWidth
	if id == unabbreviated {
		// The code has one chunk or two.
		code := bits & digit
		if bits&more != 0 {
			bits >>= 6
			at += 6
			code |= bits & (more | digit) << 5
		}
		length := bits >> 6 & (more | digit)
		if bits&more != 0 || length > maxShortList {
			return r.nextOfAnyLength()
		}
		r.Code = code
		r.Operands = r.Operands[:length]
		return r.readShortList(v, at+12, r.Operands)
	}
	index := id - firstDefined
	if index >= uint64(len(r.abbreviations)) || !r.abbreviations[index].isShort {
		return r.nextOfAnyLength()
	}
	return r.readShort(v, at, &r.abbreviations[index])
}

// readShort reads the fields of an abbreviated record.
func (r *Reader) readShort(v *view, at uint64, a *abbreviation) Entry {
	operands := (*[maxShortFields]uint64)(r.Operands[:maxShortFields])
	bits := v.load(at)
	scalars := a.scalars
	for i := range scalars {
		f := &scalars[i]
		value := bits&f.mask | f.literal
		for shift := f.width - 1; bits&f.more != 0; shift += f.width - 1 {
			if shift >= 64 {
				panic(errLongNumber)
			}
			at += f.width
			bits = v.load(at)
			value |= bits & f.mask << shift
		}
		operands[i&(maxShortFields-1)] = value
		at += f.width
		bits >>= f.width & 63
	}
	r.Code = a.code
	if !a.hasList {
		r.Operands = r.Operands[:len(scalars)]
		r.position = r.position&^7 + at
		if r.position > r.end {
			r.overrun()
		}
		return Record
	}
	length := bits & 63
	if length > maxShortList {
		return r.nextOfAnyLength()
	}
	r.Operands = r.Operands[:len(scalars)+int(length)]
	return r.readShortList(v, at+6, r.Operands[len(scalars):])
}

// readShortList fills out with up to maxShortList numbers in chunks of six bits, and moves the position past them. v
// is the view of the position.
func (r *Reader) readShortList(v *view, at uint64, out []uint64) Entry {
	const more, digit = 32, 31
	// Past its nine whole chunks, this has ones. So running out looks like a longer number, which loads again.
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
	r.position = r.position&^7 + at
	if r.position > r.end {
		r.overrun()
	}
	return Record
}

var errLongNumber = &ir.Error{Kind: ir.Malformed, Message: "a number is longer than 64 bits; the file is damaged"}
