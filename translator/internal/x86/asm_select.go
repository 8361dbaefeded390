package x86

import (
	"cmp"
	"slices"
	"strings"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// Package inlineasm has the method. asm_constraints.go places the operands, asm_template.go fills in the text,
// this file passes the inputs, and asm_outputs.go copies the outputs. asm_simple.go assembles the statements that
// need no external assembler.

// inlineAsm selects v, which is a call of inline asm.
func (s *selector) inlineAsm(v ir.Value) {
	st := inlineasm.Parse(&s.Builder, s, v)
	if isSelected := s.asmInstruction(st); isSelected {
		return
	}
	st.AssignRegisters(s.calleeSaved | s.scratch.Bit() | s.sseScratch.Bit())
	s.spillAsmInputs(st)
	x87Inputs := orderX87(st)
	text := s.expandTemplate(st)
	if mayUseStack(st.Asm.Text) {
		// With a frame pointer, an unwinder finds the frame whatever the text does to the stack.
		s.KeepFramePointer()
	}
	s.pushAsmInputs(st, x87Inputs)
	defs := s.passAsmOperands(st)
	st.Emit(opAsm, text, defs, func() { s.asmOutputs(st, x87Inputs) })
}

// pushAsmInputs fills the x87 stack from memory, since there are no x87 registers until the outputs have been popped.
func (s *selector) pushAsmInputs(st *inlineasm.Statement, inputs []*inlineasm.Operand) {
	isOnStack := func(o inlineasm.Operand) bool { return o.Place == inlineasm.OnRegStack }
	if st.MayJump() && slices.ContainsFunc(st.Operands, isOnStack) {
		ir.FailUnsupported("inline asm that jumps or unwinds, with an operand on the x87 stack")
	}
	const slotBytes = 16
	var area mir.Address
	if len(inputs) > 0 {
		area = mir.InSlot(s.Out.NewSlot(uint32(slotBytes*len(inputs)), slotBytes))
	}
	for i, o := range inputs {
		s.StoreReg(o.Type, s.asmInput(o), area.Plus(int32(slotBytes*i)))
	}
	s.EmitConstrained(mir.Inst{Op: opEmptyX87}, 0, 0, allX87)
	for i, o := range slices.Backward(inputs) {
		s.Emit(area.Plus(int32(slotBytes*i)).Into(opFlds+x87Variant(o.Type), 0))
	}
}

func mayUseStack(text string) bool {
	for _, word := range [...]string{"sp", "bp", "push", "call"} {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// passAsmOperands queues the copies of inputs and addresses to their registers, and returns the registers
// of the outputs.
func (s *selector) passAsmOperands(st *inlineasm.Statement) (defs mir.RegSet) {
	s.ClearLocations()
	for i := range st.Operands {
		switch o := &st.Operands[i]; {
		case !o.Place.UsesRegister() || o.Reg == rsp:
		case o.IsOutput && o.Place == inlineasm.InReg:
			defs |= o.Reg.Bit()
			if o.IsPair {
				defs |= o.High.Bit()
			}
		case o.Tie == nil && o.Reg == 0:
			// The text addresses its memory directly.
		case o.High != 0 && o.Type == s.pairType():
			pair := s.asmValue(o)
			s.PassIn(o.Reg, s.fromSSE(pair, s.word))
			upper := s.sseImm(opPsrldqImm, pair, 0, s.words(1))
			s.PassIn(o.High, s.fromSSE(upper, s.word))
		case o.Tie == nil || o.Place == inlineasm.InReg:
			s.PassIn(o.Reg, s.asmInput(o))
		default:
			o.StoreTied(&s.Builder, s)
		}
	}
	return defs
}

// spillAsmInputs stores each input that got no register in a new slot.
func (s *selector) spillAsmInputs(st *inlineasm.Statement) {
	for i := range st.Operands {
		if o := &st.Operands[i]; o.CanUseMemory && o.Reg == 0 && !o.IsIndirect {
			o.Memory = mir.InSlot(s.Out.NewSlot(16, 16))
			s.StoreValue(o.Value, o.Memory)
		}
	}
}

// TypeOfSize implements inlineasm.Target.
func (a *arch) TypeOfSize(size uint64) ir.Type {
	switch {
	case size == 0 || !ir.IsPow2(size) || size > 16:
		return ir.Void
	case size == uint64(a.words(2)):
		return a.pairType()
	case size == 16:
		return ir.V2I64
	}
	return ir.Int(8 * int(size))
}

// orderX87 lists the inputs on the x87 stack from the top down, and gives a depth to those that name none.
func orderX87(st *inlineasm.Statement) (inputs []*inlineasm.Operand) {
	for i := range st.Operands {
		if o := &st.Operands[i]; o.Place == inlineasm.OnRegStack && !o.IsOutput {
			inputs = append(inputs, o)
		}
	}
	slices.SortStableFunc(inputs, func(a, b *inlineasm.Operand) int {
		return cmp.Compare(uint(a.Depth), uint(b.Depth)) // as unsigned, anyX87Depth sorts last
	})
	for depth, o := range inputs {
		if o.Depth != anyX87Depth && o.Depth != depth {
			ir.FailUnsupported("inline asm whose inputs leave a gap in the x87 stack")
		}
		o.Depth = depth
	}
	return inputs
}

// asmValue returns a virtual register with an input's value, or with its address if it stays in memory.
func (s *selector) asmValue(o *inlineasm.Operand) mir.Reg {
	if o.IsIndirect && o.Place != inlineasm.InMemory {
		return s.Load(o.Type, s.Address(o.Value), false)
	}
	return s.Reg(o.Value)
}

// asmInput is asmValue, moved to the class of the input's physical register.
func (s *selector) asmInput(o *inlineasm.Operand) mir.Reg {
	r := s.asmValue(o)
	switch isInteger := lower.ClassOf(o.Type) == mir.Integer; {
	case o.Place == inlineasm.InMemory && !o.IsIndirect && o.Codes != "p":
		slot := mir.InSlot(s.Out.NewSlot(16, 16))
		s.StoreReg(o.Type, r, slot)
		return s.AddressOf(slot)
	case o.Place == inlineasm.InReg && isInteger && isSSE(o.Reg):
		return s.toSSE(r, s.word, mir.Vector)
	case o.Place == inlineasm.InReg && !isInteger && !isSSE(o.Reg):
		return s.fromSSE(r, s.word)
	}
	return r
}
