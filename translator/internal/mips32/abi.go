package mips32

import (
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/legalize"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/risc"
)

// In o32 the arguments lie as the members of a struct would, with at least a word each. Its first four words go in
// $a0 to $a3, and the caller leaves room for them on the stack all the same: that is their home. But floats that come
// first go in $f12 and $f14, unless the function is variadic:
//
//	f(double, float, i32)    $f12, $f14, $a3
//	f(i32, double, float)    $a0, $a2 and $a3, stack offset 16
//
// Results come back in $v0, $v1, $a0 and $a1, and in $f0 and $f2.
//
// LLVM gives most static functions its convention fastcc, which here is another one: it takes nearly every
// register that a call clobbers, and has no home.

const (
	homeWords = 4
	homeBytes = homeWords * wordBytes
	// fastFloats is how many floats fastcc passes in registers.
	fastFloats = 10
	// llvmPacksSmallVectors is the first version in which an argument that is a vector may start in an odd register.
	llvmPacksSmallVectors = 22
)

var (
	fastRegs = [...]mir.Reg{
		a0, a0 + 1, a0 + 2, a0 + 3, t0, t0 + 1, t0 + 2, t0 + 3, t0 + 4, t0 + 5, t0 + 6, t7, t8, v1,
	}
	resultRegs = [...]mir.Reg{v0, v1, a0, a0 + 1}
)

// An assigner hands out the locations of arguments in order.
type assigner struct {
	risc.Stack32
	m                  *ir.Module
	isFast, isVariadic bool
	// words and floats count the registers in use, and count the arguments so far.
	words, floats, count int
}

// Reset implements risc.Assigner.
func (a *assigner) Reset(m *ir.Module, conv ir.CallConv, isVariadic bool) {
	*a = assigner{m: m, isFast: conv == ir.FastConv, isVariadic: isVariadic}
	if !a.isFast {
		a.Used = homeBytes
	}
}

// Next implements lower.Assigner.
func (a *assigner) Next(t ir.Type, attrs []ir.Attr) lower.Location {
	attr := attrs[0]
	a.count++
	if byVal := a.m.ByValOf(attr); byVal != nil {
		return a.nextStruct(byVal)
	}
	size := max(uint64(t.Bytes()), wordBytes)
	if a.isFast {
		return a.nextFast(t, size)
	}
	align := size
	if attr&ir.AttrSplit != 0 {
		align = attr.StackAlign()
	}
	const startsVector = ir.AttrSplit | ir.AttrGrouped
	isEvenVector := attr&startsVector == startsVector && a.m.LLVMVersion < llvmPacksSmallVectors
	// A float of four bytes skips no register, and nor does what asks for more than the stack has.
	if size == 8 || t.IsInt() && (align == stackAlign || isEvenVector) {
		a.words = ir.AlignUp(a.words, 2)
	}
	if a.words == homeWords {
		return a.OnStack(size, align)
	}
	at := lower.Location{Reg: a0 + mir.Reg(a.words)}
	a.words += int(size / wordBytes)
	switch {
	case t.IsInt():
	case !a.isVariadic && a.count <= 2 && a.floats == a.count-1:
		at.Reg = f12 + mir.Reg(2*a.floats)
		a.floats++
	default:
		at.InWords, at.Words = true, uint8(size/wordBytes)
	}
	return at
}

func (a *assigner) nextFast(t ir.Type, size uint64) lower.Location {
	switch {
	case t.IsInt() && a.words < len(fastRegs):
		a.words++
		return lower.Location{Reg: fastRegs[a.words-1]}
	case t.IsFloat() && a.floats < fastFloats:
		a.floats++
		return lower.Location{Reg: f0 + mir.Reg(2*a.floats-2)}
	}
	return a.OnStack(size, size)
}

// nextStruct places a byval argument, whose first words take the registers that are left.
func (a *assigner) nextStruct(byVal *ir.ByVal) lower.Location {
	size, align := ir.AlignUp(max(byVal.Size, 1), wordBytes), max(byVal.Align, wordBytes)
	if !a.isFast && align > wordBytes {
		a.words = ir.AlignUp(a.words, 2)
	}
	if a.isFast || a.words == homeWords {
		at := a.OnStack(size, align)
		at.InWords = true
		return at
	}
	words := min(uint64(homeWords-a.words), size/wordBytes)
	at := a.inWords(int(words))
	a.words += int(words)
	a.OnStack(size-words*wordBytes, min(align, stackAlign))
	return at
}

// inWords is the location of the next few argument registers.
func (a *assigner) inWords(n int) lower.Location {
	home := int32(a.words * wordBytes)
	return lower.Location{Reg: a0 + mir.Reg(a.words), Offset: home, InWords: true, Words: uint8(n)}
}

// HasHome implements risc.Assigner.
func (a *assigner) HasHome() bool { return !a.isFast }

// NextResult implements risc.Assigner.
func (a *assigner) NextResult(t ir.Type) mir.Reg {
	if t.IsInt() {
		a.words++
		return resultRegs[a.words-1]
	}
	a.floats++
	return f0 + mir.Reg(2*a.floats-2)
}

// Unnamed implements risc.Assigner32.
func (a *assigner) Unnamed() lower.Location {
	if a.isFast {
		ir.FailUnsupported("a variadic function with the convention fastcc, on MIPS")
	}
	if a.words == homeWords {
		return lower.Location{Offset: int32(a.Used)}
	}
	return a.inWords(homeWords - a.words)
}

// canReturn reports whether results of these types all fit in registers.
func canReturn(_ ir.CallConv, types []ir.Type) bool {
	floats := 0
	for _, t := range types {
		if t.IsFloat() {
			floats++
		}
	}
	return floats <= 2 && len(types)-floats <= len(resultRegs)
}

// passedVector is legalize.Passing.Vector. A vector that a register could hold goes as the words of its memory.
func passedVector(_ *ir.Func, t ir.Type) (whole, lane ir.Type) {
	if isPassedWhole(t) {
		return ir.Int(t.TotalBits()), t.Element()
	}
	return ir.Void, t.Element()
}

func isPassedWhole(t ir.Type) bool {
	return ir.IsPow2(t.Lanes()) && (legalize.HasRegisterLanes(t) || t.Bits() > 64 && ir.IsPow2(t.Bits()))
}

// hasVectorOfFloats is legalize.Passing.ReturnsInMemory: the words of such a vector take no result registers.
func hasVectorOfFloats(m *ir.Module, t ir.Type) bool {
	if !t.IsAggregate() {
		return t.IsVector() && t.IsFloat() && isPassedWhole(t)
	}
	a := m.Aggregate(t)
	has := func(member ir.Type) bool { return hasVectorOfFloats(m, member) }
	return slices.ContainsFunc(a.Fields, has) || a.Length > 0 && a.Element != ir.Void && has(a.Element)
}

// PreservedBy implements risc.Convention.
func (*selector) PreservedBy(conv ir.CallConv) mir.RegSet {
	if conv != ir.CConv && conv != ir.FastConv && conv != ir.ColdConv {
		ir.FailUnsupported("calling convention %d on MIPS", conv)
	}
	return calleeSaved
}

// Enter implements lower.Target.
func (s *selector) Enter() {
	s.Selector.Enter()
	if params := s.Params.(*assigner); params.isFast && params.floats > 1 && s.Has(ir.OddFloatRegisters) {
		ir.FailUnsupported("a static function that takes floats in odd registers; build with -mfpxx, or -mno-odd-spreg")
	}
}
