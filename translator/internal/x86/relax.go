package x86

import (
	"encoding/binary"
	"strings"

	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/target"
)

// A relaxer gives each branch its shortest form. Branches and padding are first assembled as gaps
// of their greatest length; once all labels are known the code closes up around their real ones.
type relaxer struct {
	relaxes   bool
	stretches []stretch
	// before is by label: how many stretches come before it.
	before []uint32
	// cursor is where relaxed last looked.
	cursor int
}

// A stretch is a branch to a label, or padding up to a multiple of room+1.
type stretch struct {
	at           uint32
	label        mir.LabelID
	room, length uint32
	// saved is by how much it and those before it are shorter than their room.
	saved uint32
	kind  stretchKind
	cond  condition
}

type stretchKind uint8

const (
	padding stretchKind = iota
	jumping
	branching
)

const (
	shortBranch, shortJump = 0x70, 0xeb
	shortLength            = 2
	// A round can leave one more branch to grow, so after so many all take the long form.
	maxRounds = 12
)

// nops is the instructions that do nothing, by length.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

func fillWithNops(gap []byte) {
	for len(gap) > 0 {
		gap = gap[copy(gap, nops[min(len(gap), len(nops)-1)]):]
	}
}

func (a *assembler) addStretch(kind stretchKind, room uint32) *stretch {
	a.stretches = append(a.stretches, stretch{})
	s := &a.stretches[len(a.stretches)-1]
	s.at, s.kind, s.room = a.here(), kind, room
	a.Bytes = append(a.Bytes, make([]byte, room)...)
	return s
}

func (a *assembler) stretchBranch(in *mir.Inst) {
	kind, room := jumping, uint32(5)
	if in.Op == opBranch {
		kind, room = branching, 6
	}
	s := a.addStretch(kind, room)
	s.label, s.cond, s.length = in.Label(), in.Cond(), shortLength
}

// alignCode pads with instructions that may be run.
func (a *assembler) alignCode(to uint32) {
	a.Align = max(a.Align, to)
	switch {
	case to <= 1:
	case a.relaxes:
		a.addStretch(padding, to-1)
	default:
		start := len(a.Bytes)
		a.Bytes = append(a.Bytes, make([]byte, -a.here()&(to-1))...)
		fillWithNops(a.Bytes[start:])
	}
}

func (a *assembler) relax() {
	a.cursor = 0
	if len(a.stretches) == 0 {
		return
	}
	for round := 0; a.grow(round >= maxRounds); {
		round++
	}
	for label, offset := range a.Labels {
		if offset != target.NoOffset {
			a.Labels[label] = offset - a.savedBefore(a.before[label])
		}
	}
	for i, f := range a.fixups {
		// The field holds the negative of its own offset.
		a.fixups[i].at = a.relaxed(f.at)
		a.addToField(f.at, f.at-a.fixups[i].at)
	}
	for i, f := range a.anchored {
		a.anchored[i].at = a.relaxed(f.at)
	}
	for i := range a.Relocs {
		a.Relocs[i].Offset = uint64(a.relaxed(uint32(a.Relocs[i].Offset)))
	}
	for i := range a.BlockRelocs {
		a.BlockRelocs[i].Offset = uint64(a.relaxed(uint32(a.BlockRelocs[i].Offset)))
	}
	for i := range a.Listing {
		line := &a.Listing[i]
		line.Offset, line.Length = a.relaxed(line.Offset), a.relaxed(line.Offset+line.Length)-a.relaxed(line.Offset)
		if line.Length == shortLength {
			line.Text = strings.Replace(line.Text, longBranch, "", 1)
		}
	}
	a.closeUp()
}

func (a *assembler) savedBefore(stretch uint32) uint32 {
	if stretch == 0 {
		return 0
	}
	return a.stretches[stretch-1].saved
}

// grow settles the padding, and lengthens the branches that fall short. It reports whether any did.
func (a *assembler) grow(all bool) (grew bool) {
	saved := uint32(0)
	for i := range a.stretches {
		s := &a.stretches[i]
		if s.kind == padding {
			s.length = -(s.at - saved) & s.room
		}
		saved += s.room - s.length
		s.saved = saved
	}
	for i := range a.stretches {
		s := &a.stretches[i]
		if s.kind == padding || s.length != shortLength {
			continue
		}
		if to, end := a.offsetOf(s.label)-a.savedBefore(a.before[s.label]), s.at+s.room-s.saved; all || !fitsByte(int32(to-end)) {
			s.length, grew = s.room, true
		}
	}
	return grew
}

// relaxed is what has become of an offset. It is quickest for ascending ones.
func (a *assembler) relaxed(offset uint32) uint32 {
	for a.cursor > 0 && a.stretches[a.cursor-1].at >= offset {
		a.cursor--
	}
	for a.cursor < len(a.stretches) && a.stretches[a.cursor].at < offset {
		a.cursor++
	}
	return offset - a.savedBefore(uint32(a.cursor))
}

func (a *assembler) closeUp() {
	code, from, to := a.Bytes, uint32(0), uint32(0)
	for i := range a.stretches {
		s := &a.stretches[i]
		to += uint32(copy(code[to:], code[from:s.at]))
		out := code[to : to+s.length]
		from, to = s.at+s.room, to+s.length
		if s.kind == padding {
			fillWithNops(out)
			continue
		}
		switch distance := a.Labels[s.label] - to; {
		case s.length == shortLength && s.kind == jumping:
			out[0], out[1] = shortJump, byte(distance)
		case s.length == shortLength:
			out[0], out[1] = shortBranch+byte(s.cond), byte(distance)
		case s.kind == jumping:
			out[0] = byte(encodings[opJump].opcode)
			binary.LittleEndian.PutUint32(out[1:], distance)
		default:
			binary.BigEndian.PutUint16(out, uint16(encodings[opBranch].opcode)+uint16(s.cond))
			binary.LittleEndian.PutUint32(out[2:], distance)
		}
	}
	a.Bytes = code[:int(to)+copy(code[to:], code[from:])]
}
