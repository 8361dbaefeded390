package x86

import (
	"slices"
	"strings"
	"sync"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// This file decides where each operand of inline asm goes. The letters of the constraints are GCC's.

// anyX87Depth is the Depth of an operand whose constraint names none.
const anyX87Depth = -1

// Clobber implements inlineasm.Target.
func (s *selector) Clobber(st *inlineasm.Statement, name string) {
	if depth, ok := x87Named(name); ok {
		st.Popped |= 1 << depth
	}
	s.clobbersWide = s.clobbersWide || strings.HasPrefix(name, "{ymm") || strings.HasPrefix(name, "{zmm")
	r := regNamed(name)
	if r == rbp {
		ir.FailUnsupported("inline asm that changes the frame pointer")
	}
	st.Clobbers |= r.Bit() & (s.usableGeneral() | s.vectors)
}

func (a *arch) usableGeneral() mir.RegSet { return a.general &^ frameRegs }

// regNamed is the register that "{name}" means at any width, or zero.
func regNamed(braced string) mir.Reg {
	name := strings.ToLower(strings.Trim(braced, "{}"))
	if len(name) > 3 && name[1:3] == "mm" {
		name = "x" + name[1:] // ymm and zmm
	}
	return regsByName()[name]
}

var regsByName = sync.OnceValue(func() map[string]mir.Reg {
	byName := map[string]mir.Reg{}
	for r := range (allGeneral | allSSE).All {
		for _, size := range [...]uint8{1, 2, 4, 8} {
			byName[regName(r, size)] = r
		}
		if r <= rbx {
			byName[highByteName(r)] = r
		}
	}
	return byName
})

func highByteName(r mir.Reg) string { return regName(r, 2)[:1] + "h" }

// x87Named is the depth in the x87 stack that "{st}" or "{st(n)}" means.
func x87Named(braced string) (depth int, ok bool) {
	if braced == "{st}" {
		return 0, true
	}
	if len(braced) == len("{st(0)}") && strings.HasPrefix(braced, "{st(") {
		return int(braced[4]-'0') & 7, true
	}
	return 0, false
}

// conditionNamed parses a condition code, or one of its aliases such as "z" or "nbe".
func conditionNamed(name string) (condition, bool) {
	switch name {
	case "c":
		return ifBelow, true
	case "z":
		return ifEqual, true
	}
	if c := slices.Index(conditionNames[:], name); c >= 0 {
		return condition(c), true
	}
	if positive, isNegated := strings.CutPrefix(name, "n"); isNegated {
		c, ok := conditionNamed(positive)
		return c.Inverse(), ok
	}
	return 0, false
}

// ChoosePlace implements inlineasm.Target. It picks an immediate for a constant, else a register, else memory.
func (s *selector) ChoosePlace(o *inlineasm.Operand, codes string) {
	if s.is32 && o.Type.Bytes() == 1 {
		o.Suitable = withLowByte
	}
	if strings.HasPrefix(codes, "{") {
		s.chooseNamedPlace(o, codes)
		return
	}
	allowsMemory := strings.ContainsAny(o.Codes, "moV<>gX")
	switch {
	case o.IsIndirect && allowsMemory || codes == "p":
		o.Place = inlineasm.InMemory
		o.Choices = s.usableGeneral()
		o.Memory = s.Address(o.Value)
		o.CanUseMemory = o.IsIndirect && s.needsNoRegister(o.Memory)
	case !o.IsOutput && !o.IsIndirect && s.isAllowedImmediate(codes, o.Value):
		o.Place = inlineasm.AsImmediate
	case strings.Contains(codes, "f") && o.Type.IsFloat():
		o.Place = inlineasm.OnRegStack
		o.Depth = anyX87Depth
	case o.Type == s.pairType() && codes == "A":
		o.IsPair = true
		o.Reg, o.High = rax, rdx
	case o.Type == s.pairType() && !allowsMemory && s.allowsOnlyPair(codes):
		o.IsPair = true
		o.Choices = s.regsForCodes(codes, mir.Integer)
	default:
		o.CanUseMemory = allowsMemory && !o.IsOutput
		o.Choices = s.regsForCodes(codes, s.asmClass(o.Type))
		if o.Choices != 0 && o.Type != ir.Void {
			return
		}
		if !o.CanUseMemory {
			o.FailUnsupported()
		}
		o.Place = inlineasm.InMemory
		o.Choices = s.usableGeneral()
	}
}

// needsNoRegister reports whether asm text can reach an address from rip or the frame pointer alone.
func (a *arch) needsNoRegister(at mir.Address) bool {
	return at.Mode == mir.AtGlobal && !a.is32 || at.Mode == mir.AtSlot && at.Index == 0
}

// allowsOnlyPair reports whether codes allow two general registers, and no SSE register.
func (a *arch) allowsOnlyPair(codes string) bool {
	return a.regsForCodes(codes, mir.Vector) == 0 && a.regsForCodes(codes, mir.Integer).Len() > 1
}

// chooseNamedPlace handles a constraint in braces: a flag output, a place in the x87 stack, or a register.
func (s *selector) chooseNamedPlace(o *inlineasm.Operand, name string) {
	suffix, isFlag := strings.CutPrefix(strings.TrimSuffix(name, "}"), "{@cc")
	if isFlag && o.IsOutput && lower.ClassOf(o.Type) == mir.Integer {
		if c, ok := conditionNamed(suffix); ok {
			o.Place = inlineasm.InFlags
			o.Cond = c
			return
		}
	}
	if depth, ok := x87Named(name); ok && isX87Type(o.Type) {
		o.Place = inlineasm.OnRegStack
		o.Depth = depth
		return
	}
	o.Reg = regNamed(name)
	isUsable := (s.general | s.vectors).Has(o.Reg) && o.Reg != rbp
	if !isUsable || o.Type == ir.Void || o.Type == ir.F80 || !isSSE(o.Reg) && s.asmClass(o.Type) == mir.Vector {
		o.FailUnsupported()
	}
}

// asmClass is classOf, except that all that is too wide for a general register counts as a vector.
func (a *arch) asmClass(t ir.Type) mir.RegClass {
	if t == a.pairType() || isWide(t) {
		return mir.Vector
	}
	return lower.ClassOf(t)
}

// regsForCodes is the registers that a constraint's letters allow for a value of a class.
func (a *arch) regsForCodes(codes string, class mir.RegClass) (choices mir.RegSet) {
	var general, vector mir.RegSet
	usableGeneral := a.usableGeneral()
	for _, code := range codes {
		switch code {
		case 'r', 'l', 'g':
			general = usableGeneral
		case 'q':
			general |= withLowByte
			if !a.is32 {
				general = usableGeneral
			}
		case 'R':
			general |= usableGeneral & (r8.Bit() - 1)
		case 'A':
			general |= rax.Bit()
		case 'Q':
			general |= mir.SetOf(rax, rbx, rcx, rdx)
		case 'a', 'b', 'c', 'd', 'S', 'D':
			general |= [...]mir.Reg{rax, rbx, rcx, rdx, rsi, rdi}[strings.IndexRune("abcdSD", code)].Bit()
		case 'x', 'v', 'Y':
			vector = a.vectors
		case 'X':
			general = usableGeneral
			vector = a.vectors
		}
	}
	if class == mir.Extended {
		return 0
	}
	if class == mir.Vector || general == 0 || class == mir.Float && vector != 0 {
		return vector
	}
	return general
}

// isAllowedImmediate reports whether v is a constant that one of the codes allows as an immediate.
func (s *selector) isAllowedImmediate(codes string, v ir.Value) bool {
	in := &s.F.Insts[v]
	allowsRegister := strings.ContainsAny(codes, "rg")
	if in.Op == ir.Address || in.Op == ir.BlockAddr {
		// Position-independent code has no address as an immediate, so a register wins.
		return strings.ContainsAny(codes, "isX") && !allowsRegister || codes == "^Ws"
	}
	if in.Op != ir.Const || !in.Type.IsInt() {
		return false
	}
	for _, code := range codes {
		if strings.ContainsRune("ingX", code) {
			return isInRange('e', in) || !allowsRegister
		}
		if isInRange(code, in) {
			return true
		}
	}
	return false
}

// isInRange reports whether a constraint letter names a range of integers that has a constant.
func isInRange(code rune, constant *ir.Inst) bool {
	signed, unsigned := constant.Signed(), constant.Bits()
	switch code {
	case 'I':
		return unsigned <= 31
	case 'J':
		return unsigned <= 63
	case 'M':
		return unsigned <= 3
	case 'N':
		return unsigned <= 255
	case 'O':
		return unsigned <= 127
	case 'L', 'Z':
		return unsigned <= 1<<32-1
	case 'K':
		return signed == int64(int8(signed))
	case 'e':
		return signed == int64(int32(signed))
	}
	return false
}
