package x86

import (
	"cmp"
	"slices"

	"example.com/sz/translator/internal/inlineasm"
	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/lower"
	"example.com/sz/translator/internal/mir"
)

// asmOutputs moves what an asm statement wrote to its results, or to the memory of its indirect outputs.
func (s *selector) asmOutputs(st *inlineasm.Statement, x87Inputs []*inlineasm.Operand) {
	outputs := outputsInRegisters(st)
	// The registers are copied, and the flags read, before anything can clobber them.
	for _, o := range outputs {
		if o.Place == inlineasm.InReg {
			o.Output = s.CopyFrom(o.Reg, s.ClassOfReg(o.Reg))
			if isWide(o.Type) {
				s.Out.Classes[o.Output] = mir.Wide
			}
			if o.IsPair {
				o.HighOutput = s.CopyFrom(o.High, mir.Integer)
			}
		}
	}
	for _, o := range outputs {
		if o.Place == inlineasm.InFlags {
			o.Output = s.alu(opMovzx8, 4, 0, s.setcc(o.Cond))
		}
	}
	var x87Outputs []*inlineasm.Operand
	for _, o := range outputs {
		if o.Place == inlineasm.OnRegStack {
			x87Outputs = append(x87Outputs, o)
		} else {
			o.Output = s.convertAsmOutput(o)
		}
	}
	slices.SortFunc(x87Outputs, func(a, b *inlineasm.Operand) int { return cmp.Compare(a.Depth, b.Depth) })
	s.popAsmOperands(st, x87Outputs, x87Inputs)
	for _, o := range outputs {
		if o.IsIndirect {
			s.StoreReg(o.Type, o.Output, s.Address(o.Value))
		} else {
			s.Regs[o.Result] = o.Output
		}
	}
}

// popAsmOperands empties the x87 stack into memory, before any x87 register is used again.
func (s *selector) popAsmOperands(st *inlineasm.Statement, outputs, inputs []*inlineasm.Operand) {
	first := mir.SlotID(len(s.Out.Slots))
	for _, o := range outputs {
		s.Emit(mir.InSlot(s.Out.NewSlot(16, 16)).Into(opFstps+x87Variant(o.Type), 0))
	}
	// The asm has popped the inputs that it clobbers or that are tied to outputs. The others remain.
	for _, o := range inputs {
		if o.Tie == nil && st.Popped&(1<<o.Depth) == 0 {
			s.Emit(mir.Inst{Op: opFstp, Use: [3]mir.Reg{1: st0}})
		}
	}
	for i, o := range outputs {
		o.Output = s.Load(o.Type, mir.InSlot(first+mir.SlotID(i)), false)
	}
}

// outputsInRegisters lists the outputs that the asm does not write to memory itself.
func outputsInRegisters(st *inlineasm.Statement) (outputs []*inlineasm.Operand) {
	for i := range st.Operands {
		o := &st.Operands[i]
		if !o.IsOutput || o.Place == inlineasm.InMemory {
			continue
		}
		if o.Place == inlineasm.OnRegStack && (o.IsIndirect || o.Depth == anyX87Depth) {
			ir.FailUnsupported("the inline asm constraint \"=%s\" here", o.Codes)
		}
		outputs = append(outputs, o)
	}
	return outputs
}

// convertAsmOutput moves an output to the register class of its type.
func (s *selector) convertAsmOutput(o *inlineasm.Operand) mir.Reg {
	switch isInteger := lower.ClassOf(o.Type) == mir.Integer; {
	case o.IsPair:
		low := s.toSSE(o.Output, s.word, mir.Vector)
		high := s.toSSE(o.HighOutput, s.word, mir.Vector)
		return s.sse(opPunpcklbw+laneVariant(s.word), low, high)
	case o.Place == inlineasm.InReg && isInteger && isSSE(o.Reg):
		return s.fromSSE(o.Output, s.word)
	case o.Place == inlineasm.InReg && !isInteger && !isSSE(o.Reg):
		return s.toSSE(o.Output, s.word, mir.Float)
	}
	return s.NormalizeBool(o.Output, o.Type, false)
}
