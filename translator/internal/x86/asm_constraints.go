package x86

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// asmPlace is where an operand of inline asm goes.
type asmPlace uint8

const (
	inReg asmPlace = iota
	inMemory
	inText  // a constant or a symbol
	inFlags // an output
	inX87
	atBlock // a target of asm goto
)

// An asmOperand is one constraint, with what it came to mean.
type asmOperand struct {
	codes                  string
	isOutput, isIndirect   bool
	isEarlyClobber, isTied bool
	// value is the argument: an input, or the address of an indirect operand. result is the value
	// that a direct output defines.
	value, result ir.Value
	// typ is that of the value or the result; for an indirect operand, that of a register that
	// holds what it points to, or Void.
	typ ir.Type
	// size is that of what an indirect operand points to.
	size uint64

	place asmPlace
	// reg holds the operand or its address. choices is the registers that would do.
	reg     mir.Reg
	choices mir.RegSet
	// high holds the upper word of a pair, an integer of 128 bits in general registers.
	high   mir.Reg
	isPair bool
	// An operand that canBeFixed goes without a register if they run out. It is then in memory at
	// fixed, which is a slot or a global.
	canBeFixed bool
	fixed      address
	// output and highOutput are the virtual registers that take over what the asm wrote.
	output, highOutput mir.Reg
	// number is a condition, a depth in the x87 stack, or a label.
	number int
	// tie is the output that an input shares its place with.
	tie *asmOperand
}

// An asmStatement is the operands of one call of inline asm.
type asmStatement struct {
	operands []asmOperand
	clobbers mir.RegSet
	// x87Clobbers has a bit for each depth of the stack that the asm pops.
	x87Clobbers uint
	exits       []asmExit
}

func (a *arch) usableGeneral() mir.RegSet { return a.general &^ framing }

func (a *arch) parseConstraints(constraints string) (st asmStatement) {
	for code := range strings.FieldsFuncSeq(constraints, func(c rune) bool { return c == ',' }) {
		if name, isClobber := strings.CutPrefix(code, "~"); isClobber {
			if depth, ok := x87Named(name); ok {
				st.x87Clobbers |= 1 << depth
			}
			st.clobbers |= regNamed(name).Bit() & (a.usableGeneral() | a.vectors)
			if regNamed(name) == rbp {
				ir.FailUnsupported("inline asm that changes the frame pointer")
			}
			continue
		}
		codes := strings.TrimLeft(code, "=&*%")
		marks := code[:len(code)-len(codes)]
		st.operands = append(st.operands, asmOperand{
			codes: codes, isOutput: strings.Contains(marks, "="),
			isIndirect: strings.Contains(marks, "*"), isEarlyClobber: strings.Contains(marks, "&"),
		})
	}
	return st
}

// regNamed is the register that "{name}" means at any width, or zero.
func regNamed(braced string) mir.Reg {
	name := strings.ToLower(strings.Trim(braced, "{}"))
	if len(name) > 3 && name[1:3] == "mm" {
		name = "x" + name[1:]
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

func x87Named(braced string) (depth int, ok bool) {
	if braced == "{st}" {
		return 0, true
	}
	if len(braced) == len("{st(0)}") && strings.HasPrefix(braced, "{st(") {
		return int(braced[4]-'0') & 7, true
	}
	return 0, false
}

// conditionNamed also knows the names that only assemblers have.
func conditionNamed(name string) (condition, bool) {
	if synonym, ok := map[string]string{"c": "b", "z": "e"}[name]; ok {
		name = synonym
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

// choosePlace picks among an operand's codes: text for a constant, else a register, else memory.
func (s *selector) choosePlace(st *asmStatement, o *asmOperand) {
	codes, _, _ := strings.Cut(o.codes, "|")
	if n, err := strconv.Atoi(codes); err == nil {
		if o.isOutput || n < 0 || n >= len(st.operands) || !st.operands[n].isOutput || st.operands[n].place == inFlags {
			ir.FailMalformed("inline asm ties an input to what is no output")
		}
		o.tie, st.operands[n].isTied = &st.operands[n], true
		return
	}
	if strings.HasPrefix(codes, "{") {
		s.chooseNamedPlace(o, codes)
		return
	}
	takesMemory := strings.ContainsAny(o.codes, "moV<>gX")
	switch {
	case o.isIndirect && takesMemory || codes == "p":
		o.place, o.choices, o.fixed = inMemory, s.usableGeneral(), s.address(o.value)
		o.canBeFixed = o.isIndirect && (o.fixed.mode == mir.AtGlobal && !s.is32 || o.fixed.mode == mir.AtSlot && o.fixed.index == 0)
	case !o.isOutput && !o.isIndirect && s.fitsText(codes, o.value):
		o.place = inText
	case strings.Contains(codes, "f") && o.typ.IsFloat():
		o.place, o.number = inX87, -1
	case o.typ == s.pairType() && codes == "A":
		o.isPair, o.reg, o.high = true, rax, rdx
	case o.typ == s.pairType() && !takesMemory && s.choicesFor(codes, mir.Vector) == 0 && s.choicesFor(codes, mir.Integer).Len() > 1:
		o.isPair, o.choices = true, s.choicesFor(codes, mir.Integer)
	default:
		o.canBeFixed = takesMemory && !o.isOutput
		o.choices = s.choicesFor(codes, s.asmKind(o.typ))
		if o.choices == 0 || o.typ == ir.Void {
			o.place, o.choices = inMemory, s.usableGeneral()
			if !takesMemory || o.isOutput {
				ir.FailUnsupported("the inline asm constraint %q for a value of type %v", o.codes, o.typ)
			}
		}
	}
}

func (s *selector) chooseNamedPlace(o *asmOperand, name string) {
	if suffix, isFlag := strings.CutPrefix(strings.TrimSuffix(name, "}"), "{@cc"); isFlag && o.isOutput && classOf(o.typ) == mir.Integer {
		if c, ok := conditionNamed(suffix); ok {
			o.place, o.number = inFlags, int(c)
			return
		}
	}
	if depth, ok := x87Named(name); ok && (o.typ == ir.F32 || o.typ == ir.F64 || o.typ == ir.F80) {
		o.place, o.number = inX87, depth
		return
	}
	o.reg = regNamed(name)
	if !(s.general | s.vectors).Has(o.reg) || o.reg == rbp || o.typ == ir.Void || !isSSE(o.reg) && s.asmKind(o.typ) == mir.Vector {
		ir.FailUnsupported("the inline asm constraint %q for a value of type %v", o.codes, o.typ)
	}
}

// asmKind counts as a vector all that is too wide for a general register.
func (a *arch) asmKind(t ir.Type) mir.RegClass {
	if t == a.pairType() {
		return mir.Vector
	}
	return classOf(t)
}

func (a *arch) choicesFor(codes string, class mir.RegClass) (choices mir.RegSet) {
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
			general, vector = usableGeneral, a.vectors
		}
	}
	if class == mir.Vector || general == 0 || class == mir.Float && vector != 0 {
		return vector
	}
	return general
}

// fitsText reports whether a value is a constant that one of the codes lets stand in the text.
func (s *selector) fitsText(codes string, v ir.Value) bool {
	switch in := &s.f.Insts[v]; {
	case in.Op == ir.Address || in.Op == ir.BlockAddr:
		// Position-independent code has no address as an immediate, so a register wins.
		return strings.ContainsAny(codes, "isX") && !strings.ContainsAny(codes, "rg") || codes == "^Ws"
	case in.Op != ir.Const || !in.Type.IsInt():
		return false
	default:
		n := in.Signed()
		for _, code := range codes {
			limit, isLimited := map[rune]uint64{'I': 31, 'J': 63, 'M': 3, 'N': 255, 'O': 127, 'L': 1<<32 - 1, 'Z': 1<<32 - 1}[code]
			switch {
			case isLimited && in.Bits() <= limit, code == 'K' && n == int64(int8(n)), code == 'e' && n == int64(int32(n)):
				return true
			case code == 'i' || code == 'n' || code == 'g' || code == 'X':
				return n == int64(int32(n)) || !strings.ContainsAny(codes, "rg")
			}
		}
		return false
	}
}

// assignRegisters gives each operand a register of its own while they last. After that an output
// may share with an input, unless it is written early.
func (st *asmStatement) assignRegisters(a *arch) {
	inputs, outputs := st.clobbers, st.clobbers
	take := func(o *asmOperand, reg *mir.Reg) {
		isRead := !o.isOutput || o.place == inMemory || o.isEarlyClobber || o.isTied
		isWritten := o.isOutput || o.place == inMemory
		if a.is32 && o.place == inReg && o.typ.Bytes() == 1 && o.choices&withLowByte != 0 {
			o.choices &= withLowByte
		}
		if *reg == 0 {
			free := o.choices &^ (inputs | outputs)
			if free == 0 && !isRead {
				free = o.choices &^ outputs
			} else if free == 0 && !isWritten {
				free = o.choices &^ inputs
			}
			// The registers that cost nothing come first.
			if cheap := free &^ (a.calleeSaved | a.scratch.Bit() | a.sseScratch.Bit()); cheap != 0 {
				free = cheap
			}
			if free == 0 && o.canBeFixed {
				o.place = inMemory
				return
			} else if free == 0 {
				ir.FailUnsupported("inline asm that needs more registers than there are")
			}
			*reg = free.First()
		}
		if isRead {
			inputs |= reg.Bit()
		}
		if isWritten {
			outputs |= reg.Bit()
		}
	}
	for _, o := range st.byUrgency() {
		take(o, &o.reg)
		if o.isPair {
			take(o, &o.high)
		}
	}
	for i := range st.operands {
		if o := &st.operands[i]; o.tie != nil {
			o.place, o.reg, o.high, o.number, o.fixed = o.tie.place, o.tie.reg, o.tie.high, o.tie.number, o.tie.fixed
		}
	}
}

// byUrgency lists the operands that want a register, starting with those that have the fewest choices.
func (st *asmStatement) byUrgency() (wanting []*asmOperand) {
	for i := range st.operands {
		if o := &st.operands[i]; o.tie == nil && o.place <= inMemory {
			wanting = append(wanting, o)
		}
	}
	freedom := func(o *asmOperand) int {
		if o.canBeFixed {
			return int(mir.FirstVirtual)
		}
		return o.choices.Len()
	}
	slices.SortStableFunc(wanting, func(a, b *asmOperand) int { return freedom(a) - freedom(b) })
	return wanting
}
