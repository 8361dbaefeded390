package x86

import (
	"encoding/binary"
	"strings"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// Branch relaxation. A jump takes 2 bytes if its target is within 128, and otherwise 5, or 6 with a
// condition. But each distance depends on the lengths of the branches and the padding in between.
//
// So the assembler leaves a gap of the greatest length for each branch and each alignment, and records
// it as a fragment. Relaxation starts with every branch short, and lengthens those that do not reach
// until none changes. Branches only grow, so that ends. Then it maps every recorded offset to its
// final value, and compacts the code in place:
//
//	assembled:  cmp [6 bytes for jne L] add [15 bytes to align] L: ...
//	compacted:  cmp jne add nops L: ...

// A relaxer is the assembler's state for branch relaxation.
type relaxer struct {
	// relaxes turns relaxation on. Without it, alignment is padded at once.
	relaxes   bool
	fragments []fragment
	// fragmentsBefore is indexed by label.
	fragmentsBefore []uint32
	// cursor is the index in fragments where relaxed last stopped.
	cursor int
}

// A fragment is code of variable length: a branch to a label, or padding up to a multiple of maxLength+1.
type fragment struct {
	// at is its offset before relaxation.
	at                uint32
	label             mir.LabelID
	maxLength, length uint32
	// saved is the sum of maxLength-length over this fragment and those before it.
	saved uint32
	kind  fragmentKind
	cond  condition
}

type fragmentKind uint8

const (
	alignFragment fragmentKind = iota
	jumpFragment
	branchFragment
)

const (
	// The opcodes of jcc and jmp with an 8-bit displacement.
	shortBranch = 0x70
	shortJump   = 0xeb

	shortLength      = 2
	longJumpLength   = 5
	longBranchLength = 6

	// Each round may lengthen just one branch. To keep the time linear, all get the long form after maxRounds.
	maxRounds = 12
)

// nops is the multi-byte nops, indexed by length.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

func fillWithNops(gap []byte) {
	for len(gap) > 0 {
		nop := nops[min(len(gap), len(nops)-1)]
		copy(gap, nop)
		gap = gap[len(nop):]
	}
}

// addFragment leaves a gap at the end of the code.
func (a *assembler) addFragment(kind fragmentKind, maxLength uint32) *fragment {
	a.fragments = append(a.fragments, fragment{})
	f := &a.fragments[len(a.fragments)-1]
	f.at = a.here()
	f.kind = kind
	f.maxLength = maxLength
	a.Bytes = append(a.Bytes, make([]byte, maxLength)...)
	return f
}

func (a *assembler) addBranchFragment(in *mir.Inst) {
	kind, maxLength := jumpFragment, uint32(longJumpLength)
	if in.Op == opBranch {
		kind, maxLength = branchFragment, longBranchLength
	}
	f := a.addFragment(kind, maxLength)
	f.label = in.Label()
	f.cond = in.Cond()
	f.length = shortLength
}

// alignCode pads with nops, since control may fall through the padding.
func (a *assembler) alignCode(to uint32) {
	a.Align = max(a.Align, to)
	switch {
	case to <= 1:
	case a.relaxes:
		a.addFragment(alignFragment, to-1)
	default:
		start := len(a.Bytes)
		a.Bytes = append(a.Bytes, make([]byte, -a.here()&(to-1))...)
		fillWithNops(a.Bytes[start:])
	}
}

// relax gives each fragment its final length and its bytes.
func (a *assembler) relax() {
	a.cursor = 0
	if len(a.fragments) == 0 {
		return
	}
	for round := 0; ; round++ {
		a.layOutFragments()
		grew := a.growBranches(round >= maxRounds)
		if !grew {
			break
		}
	}
	a.updateOffsets()
	a.compact()
}

// updateOffsets moves the labels, fixups, relocations and lines of the listing to their final offsets.
func (a *assembler) updateOffsets() {
	for label, offset := range a.Labels {
		if offset != target.NoOffset {
			a.Labels[label] = offset - a.savedBefore(a.fragmentsBefore[label])
		}
	}
	for i, f := range a.fixups {
		// The field is PC-relative, and so far holds the negative of its own offset, which has just changed.
		a.fixups[i].at = a.relaxed(f.at)
		a.addToField(f.at, f.at-a.fixups[i].at)
	}
	for i, f := range a.picFixups {
		a.picFixups[i].at = a.relaxed(f.at)
	}
	for i := range a.Relocs {
		a.Relocs[i].Offset = uint64(a.relaxed(uint32(a.Relocs[i].Offset)))
	}
	for i := range a.BlockRelocs {
		a.BlockRelocs[i].Offset = uint64(a.relaxed(uint32(a.BlockRelocs[i].Offset)))
	}
	for i := range a.Listing {
		line := &a.Listing[i]
		end := line.Offset + line.Length
		line.Offset = a.relaxed(line.Offset)
		line.Length = a.relaxed(end) - line.Offset
		if line.Length == shortLength {
			line.Text = strings.Replace(line.Text, disp32Prefix, "", 1)
		}
	}
}

// savedBefore is the bytes that the first n fragments save.
func (a *assembler) savedBefore(n uint32) uint32 {
	if n == 0 {
		return 0
	}
	return a.fragments[n-1].saved
}

// layOutFragments computes the padding and the savings, for the current lengths of the branches.
func (a *assembler) layOutFragments() {
	saved := uint32(0)
	for i := range a.fragments {
		f := &a.fragments[i]
		if f.kind == alignFragment {
			f.length = -(f.at - saved) & f.maxLength
		}
		saved += f.maxLength - f.length
		f.saved = saved
	}
}

// growBranches lengthens the short branches that are out of range, or all. It reports whether any grew.
func (a *assembler) growBranches(all bool) (grew bool) {
	for i := range a.fragments {
		f := &a.fragments[i]
		if f.kind == alignFragment || f.length != shortLength {
			continue
		}
		to := a.offsetOf(f.label) - a.savedBefore(a.fragmentsBefore[f.label])
		end := f.at + f.maxLength - f.saved
		if all || !fitsByte(int32(to-end)) {
			f.length = f.maxLength
			grew = true
		}
	}
	return grew
}

// relaxed maps an offset from before relaxation to its final value. It is fastest on ascending offsets.
func (a *assembler) relaxed(offset uint32) uint32 {
	for a.cursor > 0 && a.fragments[a.cursor-1].at >= offset {
		a.cursor--
	}
	for a.cursor < len(a.fragments) && a.fragments[a.cursor].at < offset {
		a.cursor++
	}
	return offset - a.savedBefore(uint32(a.cursor))
}

// compact moves the code down over the unused part of each gap, and encodes the fragments.
func (a *assembler) compact() {
	code := a.Bytes
	var from, to uint32
	for i := range a.fragments {
		f := &a.fragments[i]
		copy(code[to:], code[from:f.at])
		to += f.at - from
		out := code[to : to+f.length]
		from = f.at + f.maxLength
		to += f.length
		if f.kind == alignFragment {
			fillWithNops(out)
			continue
		}
		switch distance := a.Labels[f.label] - to; {
		case f.length == shortLength && f.kind == jumpFragment:
			out[0], out[1] = shortJump, byte(distance)
		case f.length == shortLength:
			out[0], out[1] = shortBranch+byte(f.cond), byte(distance)
		case f.kind == jumpFragment:
			out[0] = byte(encodings[opJump].opcode)
			binary.LittleEndian.PutUint32(out[1:], distance)
		default:
			binary.BigEndian.PutUint16(out, uint16(encodings[opBranch].opcode)+uint16(f.cond))
			binary.LittleEndian.PutUint32(out[2:], distance)
		}
	}
	a.Bytes = append(code[:to], code[from:]...)
}
