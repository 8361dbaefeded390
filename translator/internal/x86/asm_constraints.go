package x86

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// This file parses LLVM's constraint strings, such as "=r,0,im,~{rcx}", and decides where each operand
// goes. Commas separate the constraints. "=" marks an output, "&" an early clobber, "*" an operand that is
// passed by address, and "~" a clobber. A number ties an input to that output, braces name one register,
// and the letters are GCC's.

// An asmPlace is where an operand of inline asm goes.
type asmPlace uint8

const (
	inReg asmPlace = iota
	inMemory
	asImmediate // a constant or a symbol in the text
	inFlags     // an output
	inX87
	asLabel // a target of asm goto
)

// usesRegister reports whether an operand in this place may need a register, for itself or its address.
func (p asmPlace) usesRegister() bool { return p == inReg || p == inMemory }

// anyX87Depth is the x87Depth of an operand whose constraint names none.
const anyX87Depth = -1

// An asmOperand is one constraint, with its value and the place that was chosen for it.
type asmOperand struct {
	// codes is the constraint without its leading modifiers.
	codes                string
	isOutput, isIndirect bool
	isEarlyClobber       bool
	// tie is the output that an input shares its place with, and isTied is set on that output.
	tie    *asmOperand
	isTied bool
	// value is the argument: an input, or the address of an indirect operand. result is the value
	// that a direct output defines.
	value, result ir.Value
	// typ is that of the value or the result; for an indirect operand, that of a register that
	// holds its pointee, or Void.
	typ ir.Type
	// size is that of an indirect operand's pointee.
	size uint64

	place asmPlace
	// reg holds the operand or its address. choices is the registers that the constraint allows.
	reg     mir.Reg
	choices mir.RegSet
	// high holds the upper word of a pair, which is an integer of two words in general registers.
	high   mir.Reg
	isPair bool
	// An operand that canUseMemory goes without a register if they run out. The text then addresses
	// memory, which is a slot or a global.
	canUseMemory bool
	memory       address
	// cond, x87Depth and label serve the places inFlags, inX87 and asLabel.
	cond     condition
	x87Depth int
	label    mir.LabelID
	// output and highOutput are the virtual registers that receive what the asm wrote.
	output, highOutput mir.Reg
}

// An asmStatement is the operands of one call of inline asm.
type asmStatement struct {
	operands []asmOperand
	clobbers mir.RegSet
	// x87Clobbers has a bit for each depth of the stack that the asm pops.
	x87Clobbers uint
	exits       []asmExit
}

func (a *arch) parseConstraints(constraints string) (st asmStatement) {
	for code := range strings.FieldsFuncSeq(constraints, func(c rune) bool { return c == ',' }) {
		if name, isClobber := strings.CutPrefix(code, "~"); isClobber {
			a.addClobber(&st, name)
			continue
		}
		codes := strings.TrimLeft(code, "=&*%")
		modifiers := code[:len(code)-len(codes)]
		st.operands = append(st.operands, asmOperand{
			codes:          codes,
			isOutput:       strings.Contains(modifiers, "="),
			isIndirect:     strings.Contains(modifiers, "*"),
			isEarlyClobber: strings.Contains(modifiers, "&"),
		})
	}
	return st
}

// addClobber ignores what the allocators do not track, such as "{memory}" and "{flags}".
func (a *arch) addClobber(st *asmStatement, name string) {
	if depth, ok := x87Named(name); ok {
		st.x87Clobbers |= 1 << depth
	}
	r := regNamed(name)
	if r == rbp {
		ir.FailUnsupported("inline asm that changes the frame pointer")
	}
	st.clobbers |= r.Bit() & (a.usableGeneral() | a.vectors)
}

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

// choosePlace picks among an operand's codes: an immediate for a constant, else a register, else memory.
func (s *selector) choosePlace(st *asmStatement, o *asmOperand) {
	codes, _, _ := strings.Cut(o.codes, "|") // the first alternative
	if n, err := strconv.Atoi(codes); err == nil {
		st.tie(o, n)
		return
	}
	if strings.HasPrefix(codes, "{") {
		s.chooseNamedPlace(o, codes)
		return
	}
	allowsMemory := strings.ContainsAny(o.codes, "moV<>gX")
	switch {
	case o.isIndirect && allowsMemory || codes == "p":
		o.place = inMemory
		o.choices = s.usableGeneral()
		o.memory = s.address(o.value)
		o.canUseMemory = o.isIndirect && s.needsNoRegister(o.memory)
	case !o.isOutput && !o.isIndirect && s.isAllowedImmediate(codes, o.value):
		o.place = asImmediate
	case strings.Contains(codes, "f") && o.typ.IsFloat():
		o.place = inX87
		o.x87Depth = anyX87Depth
	case o.typ == s.pairType() && codes == "A":
		o.isPair = true
		o.reg, o.high = rax, rdx
	case o.typ == s.pairType() && !allowsMemory && s.allowsOnlyPair(codes):
		o.isPair = true
		o.choices = s.regsForCodes(codes, mir.Integer)
	default:
		o.canUseMemory = allowsMemory && !o.isOutput
		o.choices = s.regsForCodes(codes, s.asmClass(o.typ))
		if o.choices != 0 && o.typ != ir.Void {
			return
		}
		if !o.canUseMemory {
			o.failUnsupported()
		}
		o.place = inMemory
		o.choices = s.usableGeneral()
	}
}

// tie makes an input share the place of operand n.
func (st *asmStatement) tie(o *asmOperand, n int) {
	exists := n >= 0 && n < len(st.operands)
	if o.isOutput || !exists || !st.operands[n].isOutput || st.operands[n].place == inFlags {
		ir.FailMalformed("inline asm ties an input to what is no output")
	}
	o.tie = &st.operands[n]
	o.tie.isTied = true
}

// needsNoRegister reports whether asm text can reach an address from rip or the frame pointer alone.
func (a *arch) needsNoRegister(at address) bool {
	return at.mode == mir.AtGlobal && !a.is32 || at.mode == mir.AtSlot && at.index == 0
}

// allowsOnlyPair reports whether codes allow two general registers, and no SSE register.
func (a *arch) allowsOnlyPair(codes string) bool {
	return a.regsForCodes(codes, mir.Vector) == 0 && a.regsForCodes(codes, mir.Integer).Len() > 1
}

func (o *asmOperand) failUnsupported() {
	ir.FailUnsupported("the inline asm constraint %q for a value of type %v", o.codes, o.typ)
}

// chooseNamedPlace handles a constraint in braces: a flag output, a place in the x87 stack, or a register.
func (s *selector) chooseNamedPlace(o *asmOperand, name string) {
	suffix, isFlag := strings.CutPrefix(strings.TrimSuffix(name, "}"), "{@cc")
	if isFlag && o.isOutput && classOf(o.typ) == mir.Integer {
		if c, ok := conditionNamed(suffix); ok {
			o.place = inFlags
			o.cond = c
			return
		}
	}
	if depth, ok := x87Named(name); ok && isX87Type(o.typ) {
		o.place = inX87
		o.x87Depth = depth
		return
	}
	o.reg = regNamed(name)
	isUsable := (s.general | s.vectors).Has(o.reg) && o.reg != rbp
	if !isUsable || o.typ == ir.Void || !isSSE(o.reg) && s.asmClass(o.typ) == mir.Vector {
		o.failUnsupported()
	}
}

// asmClass is classOf, except that all that is too wide for a general register counts as a vector.
func (a *arch) asmClass(t ir.Type) mir.RegClass {
	if t == a.pairType() {
		return mir.Vector
	}
	return classOf(t)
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
	if class == mir.Vector || general == 0 || class == mir.Float && vector != 0 {
		return vector
	}
	return general
}

// isAllowedImmediate reports whether v is a constant that one of the codes allows as an immediate.
func (s *selector) isAllowedImmediate(codes string, v ir.Value) bool {
	in := &s.f.Insts[v]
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
