package codebuf

import (
	"cmp"
	"math/bits"
	"slices"

	"example.com/sz/translator/internal/target"
)

// Bundles. A sandbox allows each instruction only at some offsets in a bundle of 32 bytes, so any of them may need
// padding before it, and that depends on the references before it. The emitter leaves no gaps for that. Instead
// the finished code is divided into units, and each gets a fragment that has no gap and may grow. Such a fragment
// "saves" a negative number of bytes, which the unsigned sums of relax.go carry as well.
//
// An offset that was recorded at a unit's start maps to the start of its padding. So a label after a call is the
// call's return address, and an aligned label stays aligned.

const bundleSize = 32

// A Bundler divides code into the units that cannot be padded inside.
type Bundler interface {
	// Unit measures the one that code starts with, which is at an offset before relaxation. places has a bit for each
	// offset in a bundle at which it may start.
	Unit(code []byte, at uint32) (length, places uint32)
}

// PaddingBefore is how far an offset is from the next of a unit's places.
func PaddingBefore(offset, places uint32) uint32 {
	return uint32(bits.TrailingZeros32(bits.RotateLeft32(places, -int(offset%bundleSize))))
}

// relaxInBundles is relax for a buffer that has a Bundler.
func (b *Buffer) relaxInBundles() {
	b.Align = max(b.Align, bundleSize)
	b.addUnits()
	for round := 0; ; round++ {
		b.layOutBundles()
		grew := b.growReferences(round >= maxRounds)
		if !grew {
			break
		}
	}
	// A line of the listing starts after its padding.
	paddings := make([]uint32, len(b.Listing))
	for i, line := range b.Listing {
		if next := b.fragments[b.firstFragmentFrom(line.Offset):]; line.Length > 0 && len(next) > 0 {
			if next[0].at == line.Offset {
				paddings[i] = next[0].length
			}
		}
	}
	b.updateOffsets()
	for i, padding := range paddings {
		b.Listing[i].Offset += padding
		b.Listing[i].Length -= padding
	}
	b.expand()
}

// addUnits puts a fragment before each unit and each reference.
func (b *Buffer) addUnits() {
	old := slices.Clone(b.fragments)
	moved := make([]int, len(old))
	b.fragments = b.fragments[:0]
	var at uint32
	addUpTo := func(end uint32) {
		for at < end {
			length, places := b.Bundler.Unit(b.Bytes[at:end], at)
			b.fragments = append(b.fragments, fragment{at: at, kind: unitPadding, code: places})
			at += length
		}
	}
	for i, f := range old {
		addUpTo(f.at)
		if f.kind == reference {
			b.fragments = append(b.fragments, fragment{at: at, kind: referencePadding})
		}
		moved[i] = len(b.fragments)
		b.fragments = append(b.fragments, f)
		at += f.maxLength
	}
	addUpTo(b.Here())
	for i := range b.longLines {
		b.longLines[i].fragment = moved[b.longLines[i].fragment]
	}
	for label, offset := range b.Labels {
		if offset != target.NoOffset {
			b.fragmentsBefore[label] = uint32(b.firstFragmentFrom(offset))
		}
	}
}

func (b *Buffer) firstFragmentFrom(offset uint32) int {
	i, _ := slices.BinarySearchFunc(b.fragments, offset, func(f fragment, at uint32) int {
		return cmp.Compare(f.at, at)
	})
	return i
}

// layOutBundles is layOutFragments with the padding of units.
func (b *Buffer) layOutBundles() {
	saved := uint32(0)
	for i := range b.fragments {
		f := &b.fragments[i]
		switch offset := f.at - saved; f.kind {
		case reference:
		case unitPadding:
			f.length = PaddingBefore(offset, f.code)
		case referencePadding:
			f.length = PaddingBefore(offset, ^uint32(0)>>(b.fragments[i+1].length-1))
		default:
			f.length = -offset & f.maxLength
		}
		saved += f.maxLength - f.length
		f.saved = saved
	}
}

// expand is compact for code that may grow. No nop crosses from one bundle into the next.
func (b *Buffer) expand() {
	code := slices.Clone(b.Bytes)
	out := b.Bytes[:0]
	var from uint32
	for i := range b.fragments {
		f := &b.fragments[i]
		out = append(out, code[from:f.at]...)
		from = f.at + f.maxLength
		at := uint32(len(out))
		out = append(out, make([]byte, f.length)...)
		if f.kind == reference {
			b.encoder.EncodeReference(out[at:], f.code, int32(b.offsetOf(f.label)-at)+f.addend)
			continue
		}
		for end := uint32(len(out)); at < end; at += bundleSize - at%bundleSize {
			b.encoder.Pad(out[at:min(end, at+bundleSize-at%bundleSize)], true)
		}
	}
	b.Bytes = append(out, code[from:]...)
}
