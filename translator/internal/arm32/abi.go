package arm32

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// In the AAPCS, words go in r0 to r3, and what is aligned to eight bytes starts in an even one. Floats go in s0 to
// s15, which are the halves of d0 to d7, and one may fill a gap that a double has left:
//
//	f(i32, i64, i32)           r0, r2 and r3, stack offset 0
//	f(float, double, float)    s0, d1, s1
//
// An aggregate of up to four floats or vectors of one type is a group, which takes consecutive registers or none.
// A struct or an array of words may be split between the last registers and an empty stack. Results come back as
// the first arguments go.
//
// A variadic function has the base convention, in which floats go as words. So do the helpers of libgcc.

const (
	baseConv, floatConv ir.CallConv = 67, 68

	argumentWords = 4
	// allSingles has a bit for each of s0 to s15.
	allSingles = 1<<16 - 1
)

// An assigner hands out the locations of arguments in order.
type assigner struct {
	risc.Stack32
	m      *ir.Module
	isBase bool
	// words counts the general registers in use, and singles has a bit for each float's.
	words   int
	singles uint32
	// reserved counts the parts of a group or a vector that have registers already, from the single next on.
	reserved, next int
	// grouped is the type of the latest part of a group.
	grouped ir.Type
}

func isBase(conv ir.CallConv, isVariadic bool) bool { return isVariadic || conv == baseConv }

// Reset implements risc.Assigner.
func (a *assigner) Reset(m *ir.Module, conv ir.CallConv, isVariadic bool) {
	*a = assigner{m: m, isBase: isBase(conv, isVariadic)}
}

// Next implements lower.Assigner.
func (a *assigner) Next(t ir.Type, attrs []ir.Attr) lower.Location {
	attr := attrs[0]
	if t == ir.I32 && attr <= ir.AttrZExt|ir.AttrSExt && a.words < argumentWords {
		a.words++
		return lower.Location{Reg: r0 + mir.Reg(a.words-1)}
	}
	if attr&ir.AttrNest != 0 && a.isBase {
		// It would go in ip. With hard float, llc takes it for any other pointer.
		ir.FailUnsupported("a static chain in a variadic function, on ARM")
	}
	if byVal := a.m.ByValOf(attr); byVal != nil {
		return a.nextStruct(byVal)
	}
	size := max(uint64(t.Bytes()), wordBytes)
	isGrouped := attr&ir.AttrGrouped != 0 && !a.isBase
	startsGroup := isGrouped && attr.GroupLength() != 0
	if isGrouped {
		a.checkAlike(t, startsGroup)
	}
	align := min(size, stackAlign)
	// Of a group, only the first part is aligned. llc takes an f128, whose alignment is 16, for mere words.
	switch isSplit := attr&ir.AttrSplit != 0; {
	case isGrouped && !startsGroup, t.IsFloat() && !isGrouped && !a.isBase:
	case isSplit && attr.StackAlign() == stackAlign, startsGroup && t.IsInt() && attr.StackAlign() > wordBytes:
		align = stackAlign
	}
	parts := 1
	for startsGroup && parts < len(attrs) && attrs[parts]&ir.AttrGrouped != 0 && attrs[parts].GroupLength() == 0 {
		parts++
	}
	isInWords := t.IsFloat() || t.IsVector()
	if isInWords && !a.isBase {
		return a.nextFloat(size, align, parts)
	}
	if align == stackAlign {
		a.words = ir.AlignUp(a.words, 2)
	}
	if startsGroup && a.words+parts > argumentWords && a.Used > 0 {
		a.words = argumentWords
	}
	if a.words == argumentWords {
		return a.OnStack(size, align)
	}
	at := lower.Location{Reg: r0 + mir.Reg(a.words), InWords: isInWords, Words: uint8(size / wordBytes)}
	if a.words+int(at.Words) > argumentWords {
		// The high half of a vector goes on the stack.
		at.Words /= 2
		at.Offset = a.OnStack(size/2, align).Offset - int32(size/2)
	}
	a.words += int(at.Words)
	return at
}

// checkAlike refuses a group whose parts need different kinds of register. llc puts all of those in one kind.
func (a *assigner) checkAlike(t ir.Type, startsGroup bool) {
	hasFloat := t.IsFloat() || a.grouped.IsFloat()
	if !startsGroup && !t.IsVector() && hasFloat && t != a.grouped {
		ir.FailUnsupported("passing a struct of unlike vectors without NEON")
	}
	a.grouped = t
}

// nextFloat places a float or a vector, and reserves the registers for the parts that go with it.
func (a *assigner) nextFloat(size, align uint64, parts int) lower.Location {
	width := int(size / wordBytes)
	if a.reserved == 0 {
		if !a.reserve(parts*width, width) {
			return a.OnStack(size, align)
		}
		a.reserved = parts
	}
	single := a.next
	a.next += width
	a.reserved--
	if width == 1 {
		return inHalf(single)
	}
	return lower.Location{Reg: d0 + mir.Reg(single/2), InWords: width > 2, Words: uint8(width / 2)}
}

// reserve finds the first so many free singles that start at a multiple of step. If there are none, it closes all.
func (a *assigner) reserve(count, step int) bool {
	for first := 0; first+count <= 16; first += step {
		if mask := uint32(1<<count-1) << first; a.singles&mask == 0 {
			a.singles |= mask
			a.next = first
			return true
		}
	}
	a.singles = allSingles
	return false
}

// nextStruct places a byval argument, whose first words take the registers that are left.
func (a *assigner) nextStruct(byVal *ir.ByVal) lower.Location {
	size, align := ir.AlignUp(max(byVal.Size, 1), wordBytes), max(byVal.Align, wordBytes)
	a.words = min(ir.AlignUp(a.words, int(align/wordBytes)), argumentWords)
	if room := uint64(argumentWords-a.words) * wordBytes; a.Used > 0 && size > room {
		a.words = argumentWords
	}
	if a.words == argumentWords {
		at := a.OnStack(size, align)
		at.InWords = true
		return at
	}
	at := a.Unnamed()
	at.Words = uint8(min(uint64(at.Words), size/wordBytes))
	a.words += int(at.Words)
	a.OnStack(size-uint64(at.Words)*wordBytes, align)
	return at
}

// Unnamed implements risc.Assigner32. Registers have their home right below the stack arguments.
func (a *assigner) Unnamed() lower.Location {
	left := argumentWords - a.words
	if left == 0 {
		return lower.Location{Offset: int32(a.Used)}
	}
	home := int32(-left * wordBytes)
	return lower.Location{Reg: r0 + mir.Reg(a.words), Offset: home, InWords: true, Words: uint8(left)}
}

// HasHome implements risc.Assigner.
func (*assigner) HasHome() bool { return false }

// NextResult implements risc.Assigner. It marks a register with upperHalf if need be, and gives zero if none is left.
func (a *assigner) NextResult(t ir.Type) mir.Reg {
	if !a.isBase {
		at := a.Next(t, []ir.Attr{0})
		if at.Reg == 0 {
			return 0
		}
		return at.Reg | mir.Reg(at.Offset)*upperHalf
	}
	// Unlike an argument, a word may fill the gap before a double. So these are handed out as floats' registers are.
	words := max(t.Bytes()/wordBytes, 1)
	if !a.reserve(words, min(words, 2)) || a.next+words > argumentWords {
		return 0
	}
	return r0 + mir.Reg(a.next)
}

// canReturn reports whether results of these types all fit in registers.
func canReturn(conv ir.CallConv, types []ir.Type) bool {
	a := assigner{isBase: isBase(conv, false)}
	return !slices.ContainsFunc(types, func(t ir.Type) bool { return a.NextResult(t) == 0 })
}

// passedVector is legalize.Passing.Vector, with NEON.
func passedVector(f *ir.Func, t ir.Type) (whole, lane ir.Type) {
	if t.IsFloat() && t.Bits() == 16 || t.Lanes() == 1 && t.Element() != ir.I64 {
		return ir.Void, legalize.PassedLane(t, ir.I32)
	}
	return legalize.PassNEON(f, t)
}

// isGroup is legalize.Passing.IsGroup: an array of integers, or up to four floats or vectors of one size.
func isGroup(m *ir.Module, t ir.Type) bool {
	if t.IsAggregate() {
		if element := m.Aggregate(t).Element; element != ir.Void && element.IsInt() && !element.IsVector() {
			return true
		}
	}
	const maxMembers = 4
	var first ir.Type
	count := 0
	for leaf := range leavesOf(m, t) {
		if count == 0 {
			first = leaf
		}
		count++
		isFloat := leaf == ir.F32 || leaf == ir.F64
		isVector := leaf.IsVector() && (leaf.TotalBits() == 64 || leaf.TotalBits() == 128)
		isAlike := leaf.IsVector() == first.IsVector() && leaf.TotalBits() == first.TotalBits()
		if !isFloat && !isVector || !isAlike || count > maxMembers {
			return false
		}
	}
	return count > 0
}

// leavesOf yields the scalars and vectors of a type, and any member that is empty.
func leavesOf(m *ir.Module, t ir.Type) func(yield func(ir.Type) bool) {
	return func(yield func(ir.Type) bool) { yieldLeaves(m, t, yield) }
}

func yieldLeaves(m *ir.Module, t ir.Type, yield func(ir.Type) bool) bool {
	if !t.IsAggregate() || m.Aggregate(t).Length == 0 {
		return yield(t)
	}
	a := m.Aggregate(t)
	for i := uint64(0); a.Element != ir.Void && i < a.Length; i++ {
		if !yieldLeaves(m, a.Element, yield) {
			return false
		}
	}
	return !slices.ContainsFunc(a.Fields, func(field ir.Type) bool { return !yieldLeaves(m, field, yield) })
}

// PreservedBy implements risc.Convention.
func (*selector) PreservedBy(conv ir.CallConv) mir.RegSet {
	if !slices.Contains([]ir.CallConv{ir.CConv, ir.FastConv, ir.ColdConv, baseConv, floatConv}, conv) {
		ir.FailUnsupported("calling convention %d on ARM", conv)
	}
	return calleeSaved
}
