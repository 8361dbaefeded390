package risc

import (
	"fmt"
	"strings"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
	"example.com/sz/translator/internal/object"
)

// This file moves the operands of inline asm in and out. Package inlineasm has the method. An operand in memory is
// just an address in a register.

// AsmSyntax knows a target's constraints and operand modifiers, which are GCC's.
type AsmSyntax interface {
	// PlainCodes replaces the target's own letters for general registers, memory and single registers by "r", "m" and
	// names in braces.
	PlainCodes(codes string) string
	// RegNamed is the register that a name in lower case means at any width, or zero.
	RegNamed(name string) mir.Reg
	// ConditionNamed is the condition of a flag output.
	ConditionNamed(name string) (c mir.Cond, ok bool)
	// VectorsFor is the vector registers that a constraint's letters allow.
	VectorsFor(codes string) mir.RegSet
	// TakesConstant reports whether one of the target's own letters allows an integer constant as an immediate.
	TakesConstant(codes string, constant *ir.Inst) bool
	// OperandText spells an operand that is no immediate. It is empty if the modifier does not apply.
	OperandText(o *inlineasm.Operand, modifier string) string
	// ConstantText spells an integer immediate.
	ConstantText(n int64, o *inlineasm.Operand, modifier string) string
}

// A ModeSwitcher is the AsmSyntax of a machine whose asm may be for another instruction set than the code around it.
type ModeSwitcher interface {
	// InOwnMode returns text that enters the set of the current function's asm, and leaves it at the end.
	InOwnMode(text string) string
	// GeneralFor is the general registers that a constraint's letters allow in that set.
	GeneralFor(codes string) mir.RegSet
}

// inlineAsm selects v, which is a call of inline asm.
func (s *Selector) inlineAsm(v ir.Value) {
	st := inlineasm.Parse(&s.Builder, s, v)
	st.AssignRegisters(s.machine.CostlyAsmRegs)
	text := s.enclose(st, st.Expand(s.machine.Comment, s.operandText))
	if strings.Contains(st.Asm.Text, "sp") {
		// With a frame pointer, an unwinder finds the frame whatever the text does to the stack.
		s.moveStack()
	}
	var defs mir.RegSet
	s.ClearLocations()
	for i := range st.Operands {
		o := &st.Operands[i]
		if s.ClassOfReg(o.High) == mir.Vector {
			o.High = 0 // this pair is one register
		}
		switch {
		case !o.Place.UsesRegister():
		case o.IsOutput && o.Place == inlineasm.InReg:
			defs |= (o.Reg.Bit() | o.High.Bit()) &^ 1
		case o.High != 0:
			s.passPair(o)
		case o.Tie == nil || o.Place == inlineasm.InReg:
			s.PassIn(o.Reg, s.asmInput(o))
		default:
			o.StoreTied(&s.Builder, s.target)
		}
	}
	st.Emit(Asm, text, defs, func() { s.asmOutputs(st) })
}

// enclose adds what a statement needs before and after its text. No operand is addressed from the stack pointer, so
// that may move.
func (s *Selector) enclose(st *inlineasm.Statement, text string) string {
	if modes, ok := s.target.(ModeSwitcher); ok && !st.MayJump() {
		if _, isSimple := (Passes{Machine: s.machine}).Assemble(text); !isSimple {
			text = modes.InOwnMode(text)
		}
	}
	framePointer := s.machine.FramePointer
	if !st.Clobbers.Has(framePointer) {
		return text
	}
	if st.MayJump() {
		ir.FailUnsupported("inline asm that changes the frame pointer, and may jump or throw")
	}
	st.Clobbers &^= framePointer.Bit()
	return fmt.Sprintf(s.machine.KeepsFramePointer, text)
}

// operandText is an inlineasm.OperandText.
func (s *Selector) operandText(_ string, o *inlineasm.Operand, modifier string) string {
	if o.Place != inlineasm.AsImmediate {
		text := s.target.OperandText(o, modifier)
		if text == "" {
			ir.FailUnsupported("inline asm that names an operand %q with the modifier %q", o.Codes, modifier)
		}
		return text
	}
	in := &s.F.Insts[o.Value]
	if in.Op == ir.Address {
		return object.WithOffset(inlineasm.GlobalText(in.Global()), in.AddressOffset())
	}
	n := in.Signed()
	if in.Type == ir.I1 {
		n = int64(in.Bits())
	}
	if modifier == "n" {
		n = -n
	}
	return s.target.ConstantText(n, o, modifier)
}

// Snippets implements target.Backend.
func (s *Selector) Snippets() []string { return s.SnippetTexts }

func (s *Selector) regNamed(braced string) mir.Reg {
	return s.target.RegNamed(strings.ToLower(strings.Trim(braced, "{}")))
}

// Clobber implements inlineasm.Target. A function with inline asm always saves the link register.
func (s *Selector) Clobber(st *inlineasm.Statement, name string) {
	r := s.regNamed(name)
	st.Clobbers |= r.Bit() & (s.machine.AsmRegs | s.machine.FramePointer.Bit())
	if also := s.machine.AlsoClobbered; also != nil {
		st.Clobbers |= also(strings.ToLower(strings.Trim(name, "{}")))
	}
}

// TypeOfSize implements inlineasm.Target.
func (s *Selector) TypeOfSize(size uint64) ir.Type {
	switch {
	case size == 16 && s.machine.CopyPieces[0].IsVector():
		return ir.V2I64
	case size == 8 && s.doubles != nil:
		return ir.F64
	case !ir.IsPow2(size) || size > uint64(s.wordBytes):
		return ir.Void
	}
	return ir.Int(8 * int(size))
}

// ChoosePlace implements inlineasm.Target. It picks an immediate for a constant, else a register, else memory.
func (s *Selector) ChoosePlace(o *inlineasm.Operand, codes string) {
	general := s.machine.AsmRegs &^ s.VectorRegs
	if modes, ok := s.target.(ModeSwitcher); ok {
		general = modes.GeneralFor(codes)
	}
	codes = s.target.PlainCodes(codes)
	if strings.HasPrefix(codes, "{") {
		s.chooseNamedPlace(o, codes)
		return
	}
	if strings.ContainsAny(codes, "@^") {
		o.FailUnsupported() // a constraint of several letters
	}
	o.Choices = s.target.VectorsFor(codes)
	class := lower.ClassOf(o.Type)
	if s.FloatRegs != 0 && class != mir.Vector {
		o.Choices &= s.FloatRegs
	}
	if strings.ContainsAny(codes, "rgXp") && (class == mir.Integer || class == mir.Float && o.Choices == 0) {
		o.Choices = general
	}
	switch allowsMemory := strings.ContainsAny(s.target.PlainCodes(o.Codes), "moQgX"); {
	case o.IsIndirect && allowsMemory:
		o.Place, o.Choices = inlineasm.InMemory, general
	case !o.IsOutput && !o.IsIndirect && s.isAllowedImmediate(codes, &s.F.Insts[o.Value]):
		o.Place = inlineasm.AsImmediate
	case o.Choices != 0 && o.Type != ir.Void:
		o.IsPair = o.Choices == general && s.needsPair(o.Type) || s.isQuad(o.Type)
		o.IsEvenPair = o.IsPair && s.machine.HasEvenPairs
	case allowsMemory && !o.IsOutput:
		o.Place, o.Choices = inlineasm.InMemory, general
	default:
		o.FailUnsupported()
	}
}

// chooseNamedPlace handles a constraint in braces: a flag output, or a register.
func (s *Selector) chooseNamedPlace(o *inlineasm.Operand, name string) {
	m := s.machine
	isInteger := lower.ClassOf(o.Type) == mir.Integer
	if suffix, isFlag := strings.CutPrefix(strings.TrimSuffix(name, "}"), "{@cc"); isFlag && o.IsOutput && isInteger {
		if c, ok := s.target.ConditionNamed(suffix); ok {
			o.Place, o.Cond = inlineasm.InFlags, c
			return
		}
	}
	o.Reg = s.regNamed(name)
	isTooWide := !s.VectorRegs.Has(o.Reg) && lower.ClassOf(o.Type) == mir.Vector
	isMisfit := s.FloatRegs != 0 && s.ClassOfReg(o.Reg) == mir.Vector
	if s.isQuad(o.Type) {
		isMisfit = o.Reg%2 != 0
	}
	if o.Reg == 0 || o.Reg == m.FramePointer || o.Type == ir.Void || isTooWide || isMisfit {
		o.FailUnsupported()
	}
	if !s.VectorRegs.Has(o.Reg) && s.needsPair(o.Type) || s.isQuad(o.Type) {
		o.IsPair, o.High = true, o.Reg+1
	}
	s.asmNamesScratch = s.asmNamesScratch || o.Reg == m.Scratch[0] || o.Reg == m.Scratch[1]
}

// isAllowedImmediate reports whether a value is a constant that one of the codes allows as an immediate.
func (s *Selector) isAllowedImmediate(codes string, in *ir.Inst) bool {
	if in.Op == ir.Address || in.Op == ir.BlockAddr {
		// Position-independent code has no address as an immediate, so a register wins.
		return strings.ContainsAny(codes, "isSX") && !strings.ContainsAny(codes, "rg")
	}
	isInteger := in.Op == ir.Const && in.Type.IsInt()
	return isInteger && (strings.ContainsAny(codes, "ingX") || s.target.TakesConstant(codes, in))
}

// asmInput returns an input's value in the class of its physical register, or its address if it is in memory.
func (s *Selector) asmInput(o *inlineasm.Operand) mir.Reg {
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
	return s.moveAcross(r, lower.ClassOf(o.Type), s.ClassOfReg(o.Reg))
}

// needsPair reports whether a type takes two general registers. An i64 comes as an f64.
func (s *Selector) needsPair(t ir.Type) bool { return s.doubles != nil && t == ir.F64 }

// isQuad reports whether a type takes two registers for doubles.
func (s *Selector) isQuad(t ir.Type) bool { return s.FloatRegs != 0 && t.IsVector() }

// passPair queues the words of an input, or the halves of a vector.
func (s *Selector) passPair(o *inlineasm.Operand) {
	if s.FloatRegs.Has(o.High) != s.isQuad(o.Type) {
		o.FailUnsupported() // it is tied to another kind of value
	}
	if s.isQuad(o.Type) {
		quads, r := s.target.(Quads), s.Reg(o.Value)
		s.PassIn(o.Reg, quads.HalfOf(r, 0))
		s.PassIn(o.High, quads.HalfOf(r, 1))
		return
	}
	if o.Type != ir.F64 {
		o.FailUnsupported() // a word that is tied to a pair
	}
	r := s.Reg(o.Value)
	if o.IsIndirect {
		r = s.Load(o.Type, mir.Based(r), false)
	}
	s.PassIn(o.Reg, s.doubles.WordOf(r, 0))
	s.PassIn(o.High, s.doubles.WordOf(r, 1))
}

// moveAcross moves a word between a general and a vector register, if the classes call for that.
func (s *Selector) moveAcross(r mir.Reg, from, to mir.RegClass) mir.Reg {
	switch {
	case from == mir.Integer && to != mir.Integer:
		return s.target.ToVector(to, s.wordBytes, r)
	case from != mir.Integer && to == mir.Integer:
		return s.target.FromVector(s.wordBytes, r)
	}
	return r
}

// asmOutputs moves what an asm statement wrote to its results, or to the memory of its indirect outputs.
func (s *Selector) asmOutputs(st *inlineasm.Statement) {
	var outputs []*inlineasm.Operand
	// The registers are copied, and the flags read, before anything can clobber them.
	for i := range st.Operands {
		if o := &st.Operands[i]; o.IsOutput && o.Place != inlineasm.InMemory {
			outputs = append(outputs, o)
			if o.Place == inlineasm.InReg {
				o.Output = s.CopyFrom(o.Reg, s.ClassOfReg(o.Reg))
			}
			if o.High != 0 {
				o.HighOutput = s.CopyFrom(o.High, s.ClassOfReg(o.High))
			}
		}
	}
	for _, o := range outputs {
		switch {
		case o.Place == inlineasm.InFlags:
			o.Output = s.target.SetIf(o.Cond)
		case s.FloatRegs.Has(o.High):
			o.Output = s.target.(Quads).JoinHalves(o.Output, o.HighOutput)
		case o.High != 0:
			o.Output = s.doubles.JoinWords(o.Output, o.HighOutput)
		default:
			o.Output = s.moveAcross(o.Output, s.ClassOfReg(o.Reg), lower.ClassOf(o.Type))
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
