package cross

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// guard is the number of bytes compared on each side of the output. It must equal GUARD in driver.c.
const guard = 32

// lanes reads a slot's value from its buffer.
func (s *Slot) lanes(buffer []byte) []*big.Int {
	if s.fixed != nil {
		return s.fixed
	}
	digits := slices.Clone(buffer[s.Offset:][:s.Type.size()])
	slices.Reverse(digits)
	whole := new(big.Int).SetBytes(digits)
	lanes := make([]*big.Int, s.Type.count())
	for i := range lanes {
		shifted := new(big.Int).Rsh(whole, uint(i*s.Type.Bits))
		lanes[i] = wrap(shifted, s.Type.Bits)
	}
	return lanes
}

func (s *Slot) format(buffer []byte) string {
	var parts []string
	for _, lane := range s.lanes(buffer) {
		parts = append(parts, fmt.Sprintf("%#x", lane))
	}
	return strings.Join(parts, " ")
}

// difference describes where two outputs (with their guards) differ, or is empty if both are right.
func (f *Function) difference(row, theirs, ours []byte) string {
	var report strings.Builder
	theirSlots, ourSlots := theirs[guard:], ours[guard:]
	// This gets llc's bytes in every slot, so that only a difference outside the slots remains.
	rest := slices.Clone(ours)
	for _, s := range f.Out.Slots {
		same := func(a, b *big.Int) bool { return f.equivalent(s.Type, a, b) }
		if !slices.EqualFunc(s.lanes(theirSlots), s.lanes(ourSlots), same) {
			fmt.Fprintf(&report, "%s (%s)\n", s.Name, s.Type)
			fmt.Fprintf(&report, "   llc: %s\n   szc: %s\n", s.format(theirSlots), s.format(ourSlots))
		}
		copy(rest[guard+s.Offset:][:s.Type.size()], theirSlots[s.Offset:])
	}
	if !bytes.Equal(rest, theirs) {
		fmt.Fprintf(&report, "the bytes around the results, from %d before the buffer\n", guard)
		fmt.Fprintf(&report, "   llc: %x\n   szc: %x\n", theirs, ours)
	}
	if report.Len() == 0 {
		return ""
	}
	return report.String() + f.operands(row)
}

// equivalent reports whether two lanes are equal, allowing for the function's slack.
func (f *Function) equivalent(t Type, a, b *big.Int) bool {
	if a.Cmp(b) == 0 {
		return true
	}
	if t.Kind != Floating || f.slack == exactBits {
		return false
	}
	format := floatFormats[t.Bits]
	if format.isNaN(a) && format.isNaN(b) {
		return true
	}
	return f.slack == anyNaNOrZero && format.isZero(a) && format.isZero(b)
}

// echoes says whether an output repeats the inputs that it must.
func (f *Function) echoes(row, output []byte) bool {
	for _, s := range f.Out.Slots {
		if s.Echo == nil {
			continue
		}
		width := s.Echo.valueBits
		same := func(a, b *big.Int) bool { return equal(wrap(a, width), wrap(b, width)) }
		if !slices.EqualFunc(s.lanes(output[guard:]), s.Echo.lanes(row), same) {
			return false
		}
	}
	return true
}

// operands describes a row, for a failure's message.
func (f *Function) operands(row []byte) string {
	var text strings.Builder
	for _, s := range f.In.Slots {
		fmt.Fprintf(&text, "given %s = %s", s.Name, s.format(row))
		if s.valueBits < s.Type.Bits {
			fmt.Fprintf(&text, " (cut to i%d)", s.valueBits)
		}
		text.WriteByte('\n')
	}
	return text.String()
}
