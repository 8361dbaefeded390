package codebuf

import (
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// Relaxation. A reference to a label, such as a branch, has a short form of limited reach and a long one. On x86
// a jump takes 2 bytes if its target is within 128, and otherwise 5. On AArch64 a test of a bit reaches 32 KiB,
// and beyond that must skip a jump. But each distance depends on the lengths of the references and the padding in
// between.
//
// So the buffer leaves a gap of the greatest length for each reference and each alignment, and records
// it as a fragment. Relaxation starts with every reference short, and lengthens those that do not reach
// until none changes. They only grow, so that ends. Then it maps every recorded offset to its
// final value, and compacts the code in place:
//
//	assembled:  cmp [6 bytes for jne L] add [15 bytes to align] L: ...
//	compacted:  cmp jne add nops L: ...

// A Reach describes the two forms of a kind of reference.
type Reach struct {
	// ShortBytes and LongBytes are their lengths.
	ShortBytes, LongBytes uint32
	// Min and Max bound the distance from the start of the short form to its label.
	Min, Max int32
}

type relaxer struct {
	// Relaxes is set if the buffer has fragments.
	Relaxes bool
	// Bundler, if set, has the code laid out as in bundles.go.
	Bundler   Bundler
	fragments []fragment
	// fragmentsBefore is indexed by label.
	fragmentsBefore []uint32
	longLines       []longLine
	// cursor is the index in fragments where relaxed last stopped.
	cursor int
}

// A fragment is code of variable length: a reference to a label, or padding up to a multiple of maxLength+1.
type fragment struct {
	// at is its offset before relaxation.
	at                uint32
	maxLength, length uint32
	// saved is the sum of maxLength-length over this fragment and those before it.
	saved uint32
	kind  fragmentKind
	// The rest is for a reference.
	label    mir.LabelID
	addend   int32
	code     uint32
	min, max int32
}

type fragmentKind uint8

const (
	reference fragmentKind = iota
	codePadding
	dataPadding
	// These two are for bundles. The code of a unitPadding is the places of its unit.
	unitPadding
	referencePadding
)

// A longLine is the text that replaces a line of the listing if a reference gets its long form.
type longLine struct {
	line, fragment int
	text           string
}

// Each round may lengthen just one reference. To keep the time linear, all get the long form after maxRounds.
const maxRounds = 12

// addFragment leaves a gap at the end of the code.
func (b *Buffer) addFragment(kind fragmentKind, maxLength uint32) *fragment {
	b.fragments = append(b.fragments, fragment{})
	f := &b.fragments[len(b.fragments)-1]
	f.at = b.Here()
	f.kind = kind
	f.maxLength = maxLength
	b.Bytes = append(b.Bytes, make([]byte, maxLength)...)
	return f
}

// Reference leaves room for an instruction that refers to a label plus an addend. Finish has the Encoder write it,
// and passes it code, which only the target understands.
func (b *Buffer) Reference(label mir.LabelID, addend int32, reach *Reach, code uint32) {
	f := b.addFragment(reference, reach.LongBytes)
	f.length = reach.ShortBytes
	f.label = label
	f.addend = addend
	f.code = code
	f.min, f.max = reach.Min, reach.Max
}

// ListReference adds the listing's line for the latest Reference, given the text of each form. If the long one has
// none, it is listed as bytes.
func (b *Buffer) ListReference(short, long string) {
	last := len(b.fragments) - 1
	b.longLines = append(b.longLines, longLine{len(b.Listing), last, long})
	b.List(b.fragments[last].at, short)
}

// AlignCode pads with nops, since control may fall through the padding.
func (b *Buffer) AlignCode(to uint32) {
	if to > 1 {
		b.align(to, codePadding)
	}
}

func (b *Buffer) align(to uint32, kind fragmentKind) {
	b.Align = max(b.Align, to)
	if b.Relaxes {
		b.addFragment(kind, to-1)
		return
	}
	start := len(b.Bytes)
	b.Bytes = append(b.Bytes, make([]byte, -b.Here()&(to-1))...)
	b.encoder.Pad(b.Bytes[start:], kind == codePadding)
}

// relax gives each fragment its final length and its bytes.
func (b *Buffer) relax() {
	b.cursor = 0
	if b.Bundler != nil {
		b.relaxInBundles()
		return
	}
	if len(b.fragments) == 0 {
		return
	}
	for round := 0; ; round++ {
		b.layOutFragments()
		grew := b.growReferences(round >= maxRounds)
		if !grew {
			break
		}
	}
	b.updateOffsets()
	b.compact()
}

// updateOffsets moves the labels, relocations and lines of the listing to their final offsets.
func (b *Buffer) updateOffsets() {
	for label, offset := range b.Labels {
		if offset != target.NoOffset {
			b.Labels[label] = offset - b.savedBefore(b.fragmentsBefore[label])
		}
	}
	for i := range b.Relocs {
		b.Relocs[i].Offset = uint64(b.relaxed(uint32(b.Relocs[i].Offset)))
	}
	for i := range b.BlockRelocs {
		b.BlockRelocs[i].Offset = uint64(b.relaxed(uint32(b.BlockRelocs[i].Offset)))
	}
	for i := range b.Listing {
		line := &b.Listing[i]
		end := line.Offset + line.Length
		line.Offset = b.relaxed(line.Offset)
		line.Length = b.relaxed(end) - line.Offset
	}
	for _, long := range b.longLines {
		switch f, line := &b.fragments[long.fragment], &b.Listing[long.line]; {
		case f.length < f.maxLength:
		case long.text != "":
			line.Text = long.text
		default:
			line.Text, line.Length = "\t#"+line.Text, 0
		}
	}
}

// savedBefore is the bytes that the first n fragments save.
func (b *Buffer) savedBefore(n uint32) uint32 {
	if n == 0 {
		return 0
	}
	return b.fragments[n-1].saved
}

// layOutFragments computes the padding and the savings, for the current lengths of the references.
func (b *Buffer) layOutFragments() {
	saved := uint32(0)
	for i := range b.fragments {
		f := &b.fragments[i]
		if f.kind != reference {
			f.length = -(f.at - saved) & f.maxLength
		}
		saved += f.maxLength - f.length
		f.saved = saved
	}
}

// growReferences lengthens the short references that are out of range, or all. It reports whether any grew.
func (b *Buffer) growReferences(all bool) (grew bool) {
	for i := range b.fragments {
		f := &b.fragments[i]
		if f.kind != reference || f.length == f.maxLength {
			continue
		}
		to := b.offsetOf(f.label) - b.savedBefore(b.fragmentsBefore[f.label])
		start := f.at + f.maxLength - f.saved - f.length
		if distance := int32(to-start) + f.addend; all || distance < f.min || distance > f.max {
			f.length = f.maxLength
			grew = true
		}
	}
	return grew
}

// relaxed maps an offset from before relaxation to its final value. It is fastest on ascending offsets.
func (b *Buffer) relaxed(offset uint32) uint32 {
	if !b.Relaxes {
		return offset
	}
	return b.relaxedAmongFragments(offset)
}

func (b *Buffer) relaxedAmongFragments(offset uint32) uint32 {
	for b.cursor > 0 && b.fragments[b.cursor-1].at >= offset {
		b.cursor--
	}
	for b.cursor < len(b.fragments) && b.fragments[b.cursor].at < offset {
		b.cursor++
	}
	return offset - b.savedBefore(uint32(b.cursor))
}

// compact moves the code down over the unused part of each gap, and encodes the fragments.
func (b *Buffer) compact() {
	code := b.Bytes
	var from, to uint32
	for i := range b.fragments {
		f := &b.fragments[i]
		copy(code[to:], code[from:f.at])
		to += f.at - from
		out := code[to : to+f.length]
		if f.kind == reference {
			b.encoder.EncodeReference(out, f.code, int32(b.offsetOf(f.label)-to)+f.addend)
		} else {
			b.encoder.Pad(out, f.kind == codePadding)
		}
		from = f.at + f.maxLength
		to += f.length
	}
	b.Bytes = append(code[:to], code[from:]...)
}
