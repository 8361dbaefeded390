package x86

import (
	"cmp"
	"slices"

	"example.com/sz/translator/internal/ir"
	"example.com/sz/translator/internal/mir"
)

// asmOutputs moves what an asm statement wrote to its results, or to the memory of its indirect outputs.
func (s *selector) asmOutputs(st *asmStatement, x87Inputs []*asmOperand) {
	outputs := st.outputsInRegisters()
	// The registers are copied, and the flags read, before anything can clobber them.
	for _, o := range outputs {
		if o.place == inReg {
			o.output = s.copyFrom(o.reg, classOfReg(o.reg))
			if o.isPair {
				o.highOutput = s.copyFrom(o.high, mir.Integer)
			}
		}
	}
	for _, o := range outputs {
		if o.place == inFlags {
			o.output = s.alu(opMovzx8, 4, 0, s.setcc(o.cond))
		}
	}
	var x87Outputs []*asmOperand
	for _, o := range outputs {
		if o.place == inX87 {
			x87Outputs = append(x87Outputs, o)
		} else {
			o.output = s.convertAsmOutput(o)
		}
	}
	slices.SortFunc(x87Outputs, func(a, b *asmOperand) int { return cmp.Compare(a.x87Depth, b.x87Depth) })
	for _, o := range x87Outputs {
		o.output = s.popX87(o.typ)
	}
	for _, o := range outputs {
		if o.isIndirect {
			s.storeReg(o.typ, o.output, s.address(o.value))
		} else {
			s.regs[o.result] = o.output
		}
	}
	// The asm has popped the inputs that it clobbers or that are tied to outputs. The others remain.
	for _, o := range x87Inputs {
		if o.tie == nil && st.x87Clobbers&(1<<o.x87Depth) == 0 {
			s.emit(mir.Inst{Op: opFpop})
		}
	}
}

// outputsInRegisters lists the outputs that the asm does not write to memory itself.
func (st *asmStatement) outputsInRegisters() (outputs []*asmOperand) {
	for i := range st.operands {
		o := &st.operands[i]
		if !o.isOutput || o.place == inMemory {
			continue
		}
		if o.place == inX87 && (o.isIndirect || o.x87Depth == anyX87Depth) {
			ir.FailUnsupported("the inline asm constraint \"=%s\" here", o.codes)
		}
		outputs = append(outputs, o)
	}
	return outputs
}

// convertAsmOutput moves an output to the register class of its type.
func (s *selector) convertAsmOutput(o *asmOperand) mir.Reg {
	switch isInteger := classOf(o.typ) == mir.Integer; {
	case o.isPair:
		low := s.toSSE(o.output, s.word, mir.Vector)
		high := s.toSSE(o.highOutput, s.word, mir.Vector)
		return s.sse(opPunpcklbw+laneVariant(s.word), low, high)
	case o.place == inReg && isInteger && isSSE(o.reg):
		return s.fromSSE(o.output, s.word)
	case o.place == inReg && !isInteger && !isSSE(o.reg):
		return s.toSSE(o.output, s.word, mir.Float)
	}
	return s.normalizeBool(o.output, o.typ, false)
}

// An asmExit is a jump out of an asm goto that has outputs. It goes to label, where the outputs are copied
// from their registers, and from there on to edge.
type asmExit struct{ label, edge mir.LabelID }

// asmExits treats the outputs of an asm goto like phis: every way out moves them to the same registers.
func (s *selector) asmExits(st *asmStatement, results []ir.Value, defs mir.RegSet, x87Inputs []*asmOperand) {
	for _, v := range s.rest[:len(s.rest)-1] {
		if s.f.Insts[v].Op != ir.Result {
			ir.FailUnsupported("an output of asm goto that does not fill a register")
		}
	}
	out := s.out
	first := mir.Reg(len(out.Classes))
	for _, v := range results {
		out.NewReg(classOf(s.f.TypeOf(v)))
	}
	leave := func(label mir.LabelID) {
		e := s.newEdge(label)
		for i, v := range results {
			s.addMove(&e, first+mir.Reg(i), s.regs[v])
		}
		s.emitEdge(e)
		out.Insts[len(out.Insts)-1].MarkCarriesResults()
	}
	fallThrough := out.NewLabel()
	leave(fallThrough)
	for _, exit := range st.exits {
		s.startEBB(exit.label)
		s.emitConstrained(mir.Inst{Op: mir.LiveIn}, 0, defs, 0)
		s.asmOutputs(st, x87Inputs)
		leave(exit.edge)
	}
	s.startEBB(fallThrough)
	for i, v := range results {
		s.regs[v] = first + mir.Reg(i)
	}
}
