package changes

import (
	"fmt"
	"regexp"
	"slices"

	"example.com/sz/internal/hybrid/inspect"
)

// MachineCode is finished code. A small change early in a compiler upsets the registers and the stack slots all over
// a function. So those count only if nothing else differs.
type MachineCode struct {
	// Listing has every instruction as it is.
	Listing
	// outline leaves out what the allocator decides.
	outline Listing
}

var (
	// allocated matches a register or a stack slot, of x86, AArch64, ARM and MIPS.
	allocated = regexp.MustCompile(
		`(-?0x[0-9a-f]+)?\(%[re][sb]p\)|%\w+|\[(sp|x29)(, #-?\w+)?\]!?|\b([xwbhsdqv]\d\d?|sp)\b|` +
			`\[fp(, #-?\w+)?\]|\b(r\d\d?|sl|fp|ip|lr)\b|-?\d+\((sp|s8)\)|\b([at]\d|at|ra)\b|\$f\d+`)
	// allocatorsOwn matches a copy, a spill or a reload once its operands are masked, and the making of a frame.
	allocatorsOwn = regexp.MustCompile(
		`^(v?mov([lq]|[au]p[sd]|dq[au]|s[sd])?|fmov|xchg|push|pop|(ld|st)(r|ur|p)|` +
			`v(ldr|str|push|pop)|move|[ls](w|wc1|dc1))(\.w)? +\{?_(, ?_)*(, #\w+|(, pc)?\})?$`)
	frameSize = regexp.MustCompile(`^(add|addiu|sub)(\.w)? +(\$\w+,%[re]sp|sp, ?(sp,|#).*)$`)
	padding   = regexp.MustCompile(`^((data16|cs) +)*(nop|int3|xchg +%ax,%ax)`)
	// displacement matches what a link has filled in, which moves with any code.
	displacement = regexp.MustCompile(`-?0x[0-9a-f]+\(%rip\)`)
)

// Add appends a function.
func (m *MachineCode) Add(symbol string, code []inspect.Instruction) {
	for _, instruction := range code {
		if padding.MatchString(instruction.Text) {
			continue
		}
		s := statement{text: "  " + instruction.Text, symbol: symbol}
		for _, place := range instruction.Places {
			s.origin = append(s.origin, Place(place))
		}
		shape := displacement.ReplaceAllString(instruction.Shape, "")
		s.key = fmt.Sprint(shape, s.origin)
		m.Listing = append(m.Listing, s)
		masked := allocated.ReplaceAllString(shape, "_")
		if !allocatorsOwn.MatchString(masked) && !frameSize.MatchString(shape) {
			s.key = fmt.Sprint(masked, s.origin)
			m.outline = append(m.outline, s)
		}
	}
}

// Compare gives the change from this code to another.
func (m MachineCode) Compare(after MachineCode) Change {
	if slices.Equal(m.outline.keys(), after.outline.keys()) {
		return Compare(m.Listing, after.Listing)
	}
	return Compare(m.outline, after.outline)
}
