package aarch64

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
	"example.com/sz/translator/internal/target"
)

// Package inlineasm has the method. This file knows the constraints and the operand modifiers, which are GCC's.

// inlineAsm selects v, which is a call of inline asm.
func (s *selector) inlineAsm(v ir.Value) {
	st := inlineasm.Parse(&s.Builder, s, v)
	st.AssignRegisters(calleeSaved | moveScratch.Bit() | vectorScratch.Bit())
	text := st.Expand(syntax.Comment, s.operandText)
	if strings.Contains(st.Asm.Text, "sp") {
		// With a frame pointer, an unwinder finds the frame whatever the text does to the stack.
		s.moveStack()
	}
	var defs mir.RegSet
	s.ClearLocations()
	for i := range st.Operands {
		switch o := &st.Operands[i]; {
		case !o.Place.UsesRegister():
		case o.IsOutput && o.Place == inlineasm.InReg:
			defs |= o.Reg.Bit()
		case o.Tie == nil || o.Place == inlineasm.InReg:
			s.PassIn(o.Reg, s.asmInput(o))
		case o.Value != o.Tie.Value:
			o.FailUnsupported()
		}
	}
	st.Emit(opAsm, text, defs, func() { s.asmOutputs(st) })
}

// Snippets implements target.Backend.
func (s *selector) Snippets() []string { return s.SnippetTexts }

// Clobber implements inlineasm.Target. A function with inline asm always saves the link register.
func (s *selector) Clobber(st *inlineasm.Statement, name string) {
	r := regNamed(name)
	if r == framePointer {
		ir.FailUnsupported("inline asm that changes the frame pointer")
	}
	st.Clobbers |= r.Bit() & (plainGeneral | allVectors)
}

// regNamed is the register that "{name}" means at any width, or zero.
func regNamed(braced string) mir.Reg {
	name := strings.ToLower(strings.Trim(braced, "{}"))
	digits := strings.TrimLeft(name, "xwvzqdshb")
	switch n, err := strconv.ParseUint(digits, 10, 5); {
	case name == "fp":
		return framePointer
	case name == "lr":
		return linkReg
	case err != nil || len(name) != len(digits)+1:
	case name[0] != 'x' && name[0] != 'w':
		return v0 + mir.Reg(n)
	case n < 31:
		return x0 + mir.Reg(n)
	}
	return 0
}

// TypeOfSize implements inlineasm.Target.
func (*selector) TypeOfSize(size uint64) ir.Type {
	switch {
	case !ir.IsPow2(size) || size > 16:
		return ir.Void
	case size == 16:
		return ir.V2I64
	}
	return ir.Int(8 * int(size))
}

// ChoosePlace implements inlineasm.Target. It picks an immediate for a constant, else a register, else memory.
func (s *selector) ChoosePlace(o *inlineasm.Operand, codes string) {
	if strings.HasPrefix(codes, "{") {
		s.chooseNamedPlace(o, codes)
		return
	}
	if strings.ContainsAny(codes, "@^") {
		o.FailUnsupported() // a constraint of several letters
	}
	allowsMemory := strings.ContainsAny(o.Codes, "moQgX")
	o.Choices = regsForCodes(codes, o.Type)
	switch {
	case o.IsIndirect && allowsMemory:
		o.Place = inlineasm.InMemory
	case !o.IsOutput && !o.IsIndirect && s.isAllowedImmediate(codes, &s.F.Insts[o.Value]):
		o.Place = inlineasm.AsImmediate
	case o.Choices != 0 && o.Type != ir.Void:
	case allowsMemory && !o.IsOutput:
		o.Place = inlineasm.InMemory
	default:
		o.FailUnsupported()
	}
	if o.Place == inlineasm.InMemory {
		o.Choices = plainGeneral
	}
}

// chooseNamedPlace handles a constraint in braces: a flag output, or a register.
func (s *selector) chooseNamedPlace(o *inlineasm.Operand, name string) {
	isInteger := lower.ClassOf(o.Type) == mir.Integer
	if suffix, isFlag := strings.CutPrefix(strings.TrimSuffix(name, "}"), "{@cc"); isFlag && o.IsOutput && isInteger {
		suffix = strings.NewReplacer("cs", "hs", "cc", "lo").Replace(suffix)
		if c := slices.Index(conditionNames[:], suffix); c >= 0 {
			o.Place, o.Cond = inlineasm.InFlags, condition(c)
			return
		}
	}
	o.Reg = regNamed(name)
	isTooWide := !isVector(o.Reg) && lower.ClassOf(o.Type) == mir.Vector
	if o.Reg == 0 || o.Reg == framePointer || o.Type == ir.Void || isTooWide {
		o.FailUnsupported()
	}
	s.asmNamesScratch = s.asmNamesScratch || o.Reg == ip0 || o.Reg == ip1
}

// regsForCodes is the registers that a constraint's letters allow for a type.
func regsForCodes(codes string, t ir.Type) mir.RegSet {
	var vectors mir.RegSet
	switch {
	case strings.ContainsAny(codes, "wX"):
		vectors = allVectors
	case strings.Contains(codes, "x"):
		vectors = 0xffff << v0
	case strings.Contains(codes, "y"):
		vectors = 0xff << v0
	}
	class := lower.ClassOf(t)
	if !strings.ContainsAny(codes, "rgXp") || class == mir.Vector || class == mir.Float && vectors != 0 {
		return vectors
	}
	return plainGeneral
}

// isAllowedImmediate reports whether a value is a constant that one of the codes allows as an immediate.
func (s *selector) isAllowedImmediate(codes string, in *ir.Inst) bool {
	if in.Op == ir.Address || in.Op == ir.BlockAddr {
		// Position-independent code has no address as an immediate, so a register wins.
		return strings.ContainsAny(codes, "isSX") && !strings.ContainsAny(codes, "rg")
	}
	if in.Op != ir.Const || !in.Type.IsInt() {
		return false
	}
	n := in.Signed()
	return strings.ContainsFunc(codes, func(code rune) bool {
		switch code {
		case 'I':
			return isArithmeticImm(n)
		case 'J':
			return isArithmeticImm(-n)
		case 'K':
			return isLogicalImm(in.Bits(), 4)
		case 'L':
			return isLogicalImm(in.Bits(), 8)
		case 'Z', 'z':
			return n == 0
		case 'M', 'N':
			return !strings.Contains(codes, "r") // the assembler checks that one move can make it
		}
		return strings.ContainsRune("ingX", code)
	})
}

// operandText implements inlineasm.OperandText.
func (s *selector) operandText(_ string, o *inlineasm.Operand, modifier string) string {
	switch size := strings.Index(sizeLetters, modifier); {
	case o.Place == inlineasm.AsImmediate:
		return immediateOperandText(&s.F.Insts[o.Value], o.Codes, modifier)
	case o.Place == inlineasm.InFlags:
	case o.Place == inlineasm.InMemory || modifier == "a":
		return "[" + regName(o.Reg, 8) + "]"
	case !isVector(o.Reg) && modifier == "w":
		return regName(o.Reg, 4)
	case !isVector(o.Reg) && (modifier == "" || modifier == "x"):
		return regName(o.Reg, 8)
	case isVector(o.Reg) && modifier == "":
		return fmt.Sprint("v", number(o.Reg))
	case isVector(o.Reg) && size >= 0:
		return regName(o.Reg, 1<<size)
	}
	ir.FailUnsupported("inline asm that names an operand %q with the modifier %q", o.Codes, modifier)
	return ""
}

func immediateOperandText(in *ir.Inst, codes, modifier string) string {
	switch isZero := in.Op == ir.Const && in.Bits() == 0; {
	case in.Op == ir.Address:
		return object.WithOffset(inlineasm.GlobalText(in.Global()), in.AddressOffset())
	case isZero && modifier == "w":
		return "wzr"
	case isZero && (modifier == "x" || modifier == "" && strings.Contains(codes, "z")):
		return "xzr"
	case modifier == "n":
		return strconv.FormatInt(-in.Signed(), 10)
	case in.Type == ir.I1:
		return strconv.Itoa(int(in.Bits32()))
	}
	return strconv.FormatInt(in.Signed(), 10)
}

// asmInput returns an input's value in the class of its physical register, or its address if it is in memory.
func (s *selector) asmInput(o *inlineasm.Operand) mir.Reg {
	r := s.Reg(o.Value)
	switch {
	case o.Place == inlineasm.InMemory && o.IsIndirect:
		return r
	case o.Place == inlineasm.InMemory:
		slot := mir.InSlot(s.Out.NewSlot(16, 16))
		s.StoreReg(o.Type, r, slot)
		return s.AddressOf(slot)
	case o.IsIndirect:
		r = s.Load(o.Type, mir.Based(r), false)
	}
	switch isInteger := lower.ClassOf(o.Type) == mir.Integer; {
	case isInteger && isVector(o.Reg):
		return s.toVector(mir.Vector, 8, r)
	case !isInteger && !isVector(o.Reg):
		return s.fromVector(8, r)
	}
	return r
}

// asmOutputs moves what an asm statement wrote to its results, or to the memory of its indirect outputs.
func (s *selector) asmOutputs(st *inlineasm.Statement) {
	var outputs []*inlineasm.Operand
	// The registers are copied, and the flags read, before anything can clobber them.
	for i := range st.Operands {
		if o := &st.Operands[i]; o.IsOutput && o.Place != inlineasm.InMemory {
			outputs = append(outputs, o)
			if o.Place == inlineasm.InReg {
				o.Output = s.CopyFrom(o.Reg, s.ClassOfReg(o.Reg))
			}
		}
	}
	for _, o := range outputs {
		switch isInteger := lower.ClassOf(o.Type) == mir.Integer; {
		case o.Place == inlineasm.InFlags:
			o.Output = s.setIf(o.Cond)
		case isInteger && isVector(o.Reg):
			o.Output = s.fromVector(8, o.Output)
		case !isInteger && !isVector(o.Reg):
			o.Output = s.toVector(mir.Float, 8, o.Output)
		}
	}
	for _, o := range outputs {
		if r := s.NormalizeBool(o.Output, o.Type, false); o.IsIndirect {
			s.StoreReg(o.Type, r, s.Address(o.Value))
		} else {
			s.Regs[o.Result] = r
		}
	}
}

// simpleInstructions are common statements that need no external assembler.
var simpleInstructions = map[string]uint32{
	"nop": nopBits, "yield": 0xd503203f, "isb": 0xd5033fdf, "isb sy": 0xd5033fdf,
	"dmb ish": 0xd5033bbf, "dmb ishld": 0xd50339bf, "dmb ishst": 0xd5033abf, "dmb sy": 0xd5033fbf,
}

// Assemble implements target.Backend.
func (*backend) Assemble(text string) (target.Snippet, bool) {
	return inlineasm.AssembleSimple(text, syntax.Comment, func(out []byte, words []string) ([]byte, bool) {
		word, ok := simpleInstructions[strings.Join(words, " ")]
		return binary.LittleEndian.AppendUint32(out, word), ok
	})
}
